"""A room as one player or watcher may see it."""

from gameserver.framework.players import Player
from gameserver.framework.rooms import chat, choices, inbox
from gameserver.framework.rooms.info import HeldSeat, Scene
from gameserver.framework.rooms.live import LiveRoom
from gameserver.framework.values import replace


def scene(room: LiveRoom, player: Player) -> Scene:
    state, member = room.state, room.info.member(player.id)
    shown = room.broadcaster.scene(room.info, room.match, player)
    if room.match is None and room.venue.rules.has_waiting_view and player.traits.sees_state:
        slot = member.slot if member else None
        shown = replace(shown, view=room.broadcaster.waiting_view(room.waiting_referee(), slot))
    return replace(
        shown,
        lasting=choices.shown_to(state, room.venue, player.id),
        key=room.key,
        code=state.code,
        undo_asker=state.undo.asker if state.undo and member else None,
        chat=chat.shown_to(state, member) if member else (),
    )


def held_seat(room: LiveRoom, player: str) -> HeldSeat:
    match, seat = room.match, room.roster.by_id[player].seat
    is_on_turn = match is not None and seat in match.referee.position.on_turn
    is_asked = match is not None and match.referee.position.question_for(seat) is not None
    marks = inbox.marks(room.state, player, is_on_turn, is_asked)
    return HeldSeat(room.info, is_on_turn, room.key, None, marks)
