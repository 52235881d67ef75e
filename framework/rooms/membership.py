"""How players come into a room, go away and come back. Call these in `Room.transact`."""

from collections.abc import Callable
from functools import partial

from gameserver.framework.names import DELETED
from gameserver.framework.players import Player
from gameserver.framework.rooms import ending, events, inbox, seating
from gameserver.framework.rooms.events import Event, Exit
from gameserver.framework.rooms.info import Member, Scene
from gameserver.framework.rooms.live import LiveRoom
from gameserver.framework.rooms.scenes import scene
from gameserver.framework.rooms.state import Absence, Away, Phase
from gameserver.framework.rules.outcome import Outcome, Reason
from gameserver.framework.values import replace


def admit(
    room: LiveRoom, player: Player, connection: int, is_ready: bool = False, seat: int | None = None
) -> Scene:
    state, venue = room.state, room.venue
    seating.check_admission(state, venue, player, room.services.time.wall())
    seating.check_choice(state, venue, player, seat)
    player = seating.told_apart(state, player)
    if state.members or venue.behaviour.host_plays:
        held = [each.seat for each in state.members]
        given = room.match.admit(player, held) if room.match else None
        ready = is_ready or seating.is_always_ready(venue, player)
        state = state.with_newcomer(player, ready=ready, seat=given, chosen_seat=seat)
    else:
        state = state.with_newcomer(player, ready=True, is_screen=True)
    room.connect(player, connection)
    room.change(state.with_new_countdown())
    _tell(room, events.Joined, player.id)
    return scene(room, player)


def take_seat(room: LiveRoom, member: Member, seat: int | None) -> None:
    seating.check_choice(room.state, room.venue, member.player, seat)
    if seat != member.chosen_seat:
        state = room.state.with_member(member.player.id, chosen_seat=seat)
        room.change(state.with_new_countdown() if state.phase is Phase.COUNTDOWN else state)
        _tell(room, events.SeatChosen, member.player.id)


def admit_watcher(room: LiveRoom, player: Player, connection: int) -> Scene:
    room.roster.add_watcher(player)
    room.connect(player, connection)
    return scene(room, player)


def reconnect(room: LiveRoom, player: Player, connection: int) -> Scene:
    """Give a member's seat to its new connection."""
    was_away = not room.roster.by_id[player.id].present
    missed = inbox.missed_by(room.state, player.id)
    player = seating.told_apart(room.state, player)
    rename(room, player.id, player.name)
    room.connect(player, connection)
    room.change(room.state.with_absence(player.id, None).with_member(player.id, player=player))
    if was_away:
        _tell(room, events.Returned, player.id)
    return replace(scene(room, player), missed=missed)


def disconnect(room: LiveRoom, player: Player, cause: Reason) -> None:
    """The connection of a member or a watcher has ended."""
    if (member := room.roster.by_id.get(player.id)) is None:
        room.release(player)
        return
    room.roster.forget(player.id)
    if cause is Reason.INTERRUPTED:
        cut_off(room, member)
    elif cause is Reason.LEFT or not _keep_seat(room, member, Away.LOST):
        remove(room, member, Exit.LOST, cause)


def remove(room: LiveRoom, member: Member, how: Exit, cause: Reason) -> None:
    if seating.closes_without(room.state, room.venue, member):
        ending.close(room, Reason.HOST_LEFT)
        return
    if (match := room.match) is not None:
        ending.attempt(room, partial(match.depart, member.seat, cause))
        ending.attempt(room, partial(ending.follow_match, room))
    if (left := room.state.member(member.player.id)) is not None:  # unless the match's end did it
        room.unseat(left, how)


def cut_off(room: LiveRoom, member: Member) -> None:
    """The server is at fault, so this costs the member nothing."""
    if not _keep_seat(room, member, Away.CUT_OFF):
        if room.match is not None and room.match.is_playing(member.seat):
            why = f"{member.player.protocol} cannot resume a match"
            room.match.end(Outcome(Reason.INTERRUPTED).noting(why))
        remove(room, member, Exit.LOST, Reason.INTERRUPTED)


def restore(room: LiveRoom) -> None:
    """The room has come from the store, so the server has cut off whoever was in it."""
    state, grace = room.state, room.venue.reconnect_grace
    for member in state.members:
        absence = state.absence(member.player.id)
        # One who lost the connection shortly before may have tried to come back since.
        is_recent = absence is not None and seating.whole_time(state, room.venue, absence) <= grace
        is_cut_off = absence is None or (is_recent and absence.cause is not Away.STEPPED_AWAY)
        if is_cut_off and member.player.id in room.roster.by_id:
            cut_off(room, member)
    if not room.is_gone:
        room.broadcaster.tell(room.info, events.Loaded())


def erase(room: LiveRoom, is_deleted: Callable[[int], bool]) -> None:
    """Deleted accounts lose their seats, and the room forgets their names and their chat."""
    room.change(room.state.without_accounts(is_deleted))
    for member in room.state.members:
        is_erased = member.player.name == DELETED and not member.player.key
        if is_erased and member.player.id in room.roster.by_id:
            remove(room, member, Exit.LEFT, Reason.LEFT)


def step_away(room: LiveRoom, member: Member) -> None:
    if seating.time_kept(room.state, room.venue, member.player, Away.STEPPED_AWAY) is None:
        remove(room, member, Exit.LEFT, Reason.LEFT)
    else:
        room.release(member.player)
        _keep_seat(room, member, Away.STEPPED_AWAY)


def rename(room: LiveRoom, player: str, name: str) -> None:
    if (old := room.roster.by_id[player].player).name != name:
        renamed = replace(old, name=name)
        if room.match is not None:
            room.match.replace_player(player, renamed)
        room.change(room.state.with_member(player, player=renamed))
        _tell(room, events.Renamed, player)


def may_pass(room: LiveRoom, guest: Player, player: Player) -> bool:
    """Whether a guest's seat can go to the account that it has logged in to."""
    state, match = room.state, room.match
    others = [each.player for each in state.members] + list(match.info.players if match else ())
    if any(each.id == player.id for each in others) or seating.awaits(state, player):
        return False
    if seating.is_banned(state, player.id, room.services.time.wall()):
        return False
    is_away = state.absence(guest.id) is not None
    return is_away or seating.time_kept(state, room.venue, guest, Away.LOST) is not None


def pass_seat(room: LiveRoom, guest: str, player: Player) -> None:
    """The guest has no connection here."""
    if room.match is not None:
        room.match.pass_seat(guest, player)
    room.change(room.state.with_successor(guest, player))
    _tell(room, events.Renamed, player.id)


def _keep_seat(room: LiveRoom, member: Member, cause: Away) -> bool:
    """False if the seat is not kept."""
    state, venue, player = room.state, room.venue, member.player
    if seating.time_kept(state, venue, player, cause) is None:
        return False
    if state.match is None and cause is not Away.CUT_OFF and not venue.is_slow:
        state = state.with_member(player.id, ready=seating.is_always_ready(venue, player))
    room.change(state.with_absence(player.id, Absence(player.id, cause, room.services.time.wall())))
    _tell(room, events.WentAway, player.id)
    return True


def _tell(room: LiveRoom, kind: Callable[[Member], Event], player: str) -> None:
    """A screen has an event of its own, so that no protocol takes it for a player."""
    member = room.roster.by_id[player]
    room.broadcaster.tell(room.info, (events.ScreenChanged if member.is_screen else kind)(member))
