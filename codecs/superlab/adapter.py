"""One racer's connection."""

from mypy_extensions import mypyc_attr

from gameserver.codecs.superlab.codec import FrameDecoder, encode
from gameserver.codecs.superlab.messages import (
    Frame,
    Join,
    JoinReply,
    Leave,
    Map,
    Move,
    Start,
    Stop,
    Win,
)
from gameserver.codecs.superlab.settings import SuperLabSettings
from gameserver.protocol import (
    Action,
    Adapter,
    Connection,
    Entry,
    JsonObject,
    Member,
    Reason,
    Refusal,
    Scene,
    commands,
    entries,
    events,
)

ACTIONS = {"move": ("x", "y"), "claim_win": (), "choose_map": ("number",)}


@mypyc_attr(allow_interpreted_subclasses=True)
class SuperLabAdapter(Adapter[Frame, Frame]):
    """The protocol has no refusals, so a refused command is simply ignored (SL-16)."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        assert isinstance(self.listener.plan.settings, SuperLabSettings)
        self.encoding = self.listener.plan.settings.encoding
        self.id = 0
        self.is_admin = False

    def make_decoder(self) -> FrameDecoder:
        return FrameDecoder()

    def encode(self, message: Frame) -> bytes:
        return encode(message)

    def received(self, message: Frame) -> None:
        match message:
            case Join() if not self.id:
                self.join(message)
            case _ if not self.id:
                self.expel("A frame came before the join.")  # SL-17
            case Move():
                self.act("move", {"x": message.x, "y": message.y})
            case Win():
                self.act("claim_win", {})
            case Map():
                self.act("choose_map", {"number": message.number})
            case Start():
                self.submit(commands.Start())
            case Stop():
                self.submit(commands.Stop())
            case Leave():
                self.close()
            case _:
                self.expel("A second join came.")  # SL-17

    def act(self, name: str, args: JsonObject) -> None:
        self.submit(commands.Play((Action(name, args),)))

    def refused(self, refusal: Refusal) -> None:
        if refusal.hint.keys() == {"x", "y"}:
            self.send_refusal(Move(**refusal.hint, id=self.id))  # SL-19
        else:
            super().refused(refusal)

    def join(self, join: Join) -> None:
        def turn_away(_: Refusal) -> None:
            self.send_refusal(JoinReply(0, accepted=False, admin=False))  # SL-2, SL-13
            self.close()

        self.identify(
            join.name.decode(self.encoding, "replace"),
            lambda _: self.submit(commands.QuickJoin(self.listener.venue()), self.enter, turn_away),
            turn_away,
            extra={"name": join.name.hex(), "picture": join.picture},  # SL-15
        )

    def enter(self, scene: Scene) -> None:
        self.connection.greeted()
        *earlier, me = scene.room.members
        self.id, self.is_admin = _wire_id(me), not earlier
        self.send(JoinReply(self.id, accepted=True, admin=self.is_admin))
        if earlier:  # SL-3, SL-14
            chosen = [each.args["number"] for each in scene.lasting if each.name == "choose_map"]
            self.send(*map(self.introduce, earlier), Map(chosen[-1] if chosen else 0))

    def introduce(self, member: Member) -> Join:
        player = member.player
        is_marked = player.name.endswith(" (guest)")  # it has taken an account's name
        if player.protocol == self.listener.plan.protocol.name and not is_marked:
            name, picture = bytes.fromhex(player.extra["name"]), player.extra["picture"]
            return Join(name, picture, _wire_id(member))
        whole_characters = player.name.encode(self.encoding, "replace")[:255]
        name = whole_characters.decode(self.encoding, "ignore").encode(self.encoding)
        return Join(name, 0, _wire_id(member))

    def happened(self, event: events.Event) -> None:
        match event:
            case events.Recorded():
                # The admin alone can choose a map, and is not told of it (SL-5).
                if not (self.is_admin and _chooses_map(event.entry)):
                    self.relay(event, _frames)
            case events.Joined(member=member) if not self.is_me(member):
                self.send(self.introduce(member))  # SL-4
            case events.Started() if not self.is_admin:
                self.send(Start())  # SL-6
            case events.Ended():
                self.end_race(event)
            case events.Left(member=member):
                self.send(Leave(_wire_id(member)))  # SL-10
                if self.is_me(member):
                    self.close()
            case events.Closed():
                self.send(Leave(self.id))  # SL-11, SL-12
                self.close()

    def end_race(self, ended: events.Ended) -> None:
        assert self.room is not None
        reason, seat = (
            ended.outcome.reason,
            ended.outcome.winner_for(self.me.seat if self.me else None),
        )
        winner = None if seat is None else self.room.member(ended.match.players[seat].id)
        if winner is not None:
            self.send(Win(_wire_id(winner)))  # SL-8
        elif reason is not Reason.HOST_LEFT and not (reason is Reason.STOPPED and self.is_admin):
            self.send(Stop())  # SL-9


def _chooses_map(entry: Entry) -> bool:
    return isinstance(entry, entries.Acted) and entry.actions[0].name == "choose_map"


def _frames(event: events.Recorded) -> list[Frame]:
    entry, member = event.entry, event.member
    if member is None or not isinstance(entry, entries.Acted):
        return []
    frames: list[Frame] = []
    for action in entry.actions:
        args = action.args
        if action.name == "move":
            frames.append(Move(args["x"], args["y"], _wire_id(member)))  # SL-7
        elif action.name == "choose_map":
            frames.append(Map(args["number"]))
    return frames


def _wire_id(member: Member) -> int:
    return member.slot + 1  # SL-13
