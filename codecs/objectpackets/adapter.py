"""One player's connection."""

import json
from collections import deque
from typing import Final

from mypy_extensions import mypyc_attr

from gameserver.codecs.objectpackets.actions import SELF, action_of, packet_of
from gameserver.codecs.objectpackets.codec import (
    PREAMBLE,
    RESET,
    STREAM_HEADER,
    PacketDecoder,
    encode,
)
from gameserver.codecs.objectpackets.messages import (
    Chat,
    ConnectPlayer,
    DisconnectPlayer,
    EntityColor,
    GameStart,
    NewPlayer,
    Packet,
)
from gameserver.protocol import (
    Adapter,
    Alarm,
    Connection,
    JsonObject,
    Member,
    Scene,
    commands,
    entries,
    events,
)

FIRST_ID: Final = 1_000_000_000  # OP-8
LOADING_TIME = 5  # OP-10
MAX_HELD_CHAT = 1000
PACKETS_PER_RESET: Final = 2000


@mypyc_attr(allow_interpreted_subclasses=True)
class ObjectPacketsAdapter(Adapter[Packet, Packet]):
    """The protocol has no refusals, so a packet that the game refuses is dropped (OP-8)."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self.id = 0
        self.awaits_colour = False
        self.packets_sent = 0
        self.loading = Alarm(self.core.time, self.release_chat)
        self.held_chat: deque[Chat] | None = None

    def make_decoder(self) -> PacketDecoder:
        return PacketDecoder(self.core.limits.message_bytes)

    def encode(self, message: Packet) -> bytes:
        return encode(message)

    def opened(self) -> None:
        self.connection.write(STREAM_HEADER + PREAMBLE)  # OP-1

    def received(self, message: Packet) -> None:
        if not self.id:
            if isinstance(message, ConnectPlayer):
                self.join(message.name)
            else:
                self.expel("A packet came before CONNECTPLAYER.")  # OP-7
        elif action := action_of(message, self.id):
            self.awaits_colour = isinstance(message, EntityColor) and message.id == SELF
            if action.name == "move" and self.held_chat is not None:
                self.release_chat()
            self.submit(commands.Play((action,)))
        elif isinstance(message, GameStart):
            self.submit(commands.Start(replaces=True))
        elif isinstance(message, Chat):
            if len(message.name or "") <= self.core.limits.chat_length:
                extra = _keep(message.name, message.text)
                self.submit(commands.Say(message.text or "", extra))
        elif isinstance(message, ConnectPlayer):
            self.expel("A second CONNECTPLAYER came.")  # OP-7

    def join(self, name: str | None) -> None:
        join = commands.QuickJoin(self.listener.venue())
        self.identify(
            name or "",
            lambda _: self.submit(join, self.enter, lambda refusal: self.expel(refusal.reason)),
            extra=_keep(name),
        )

    def enter(self, scene: Scene) -> None:
        self.connection.greeted()
        *earlier, me = scene.room.members
        self.id = _wire_id(me)
        self.send(*(NewPlayer(_wire_id(each), self.name_of(each)) for each in earlier))  # OP-3

    def happened(self, event: events.Event) -> None:
        match event:
            case events.Recorded():
                if self.is_own(event) and not self.awaits_colour:
                    return
                self.pass_on(event)
            case events.Said(member=member) if not self.is_me(member):
                same_protocol = member.player.protocol == self.listener.plan.protocol.name
                self.chat(
                    Chat(*_kept(event.extra))
                    if same_protocol
                    else Chat(member.player.name, event.text)
                )
            case events.Joined(member=member) if not self.is_me(member):
                self.send(NewPlayer(_wire_id(member), self.name_of(member)))  # OP-3
            case events.Left(member=member) if not self.is_me(member):  # OP-5
                name = self.name_of(member)
                self.send(DisconnectPlayer(_wire_id(member)))
                self.chat(
                    Chat("Servidor", f"{'null' if name is None else name} se ha desconectado")
                )
            case events.Started():
                self.send(GameStart())
                self.held_chat = self.held_chat or deque(maxlen=MAX_HELD_CHAT)
                self.loading.after(LOADING_TIME)
            case events.Left() | events.Closed():
                self.close()
        self.count_packet()

    def is_own(self, event: events.Recorded) -> bool:
        member = event.member
        return member is not None and _wire_id(member) == self.id

    def pass_on(self, event: events.Recorded) -> None:
        try:  # noqa: SIM105, since `suppress` would cost as much as the rest of a delivery
            self.relay(event, _packets)  # OP-4
        except ValueError:  # another protocol's player named no constant of Java's
            pass

    def count_packet(self) -> None:
        """A client keeps every object that it has read, until the stream is reset."""
        self.packets_sent += 1
        if self.packets_sent % PACKETS_PER_RESET == 0:
            self.connection.write(RESET + PREAMBLE)

    def chat(self, message: Chat) -> None:
        if self.held_chat is None:
            self.send(message)
        else:
            self.held_chat.append(message)

    def release_chat(self) -> None:
        held, self.held_chat = self.held_chat, None
        self.loading.cancel()
        self.send(*held or ())

    def name_of(self, member: Member) -> str | None:
        player = member.player
        same_protocol = player.protocol == self.listener.plan.protocol.name
        is_marked = player.name.endswith(" (guest)")  # it has taken an account's name
        return _kept(player.extra)[0] if same_protocol and not is_marked else player.name

    def closed(self) -> None:
        self.loading.discard()


def _packets(event: events.Recorded) -> list[Packet]:
    entry, member = event.entry, event.member
    if member is None or not isinstance(entry, entries.Acted):
        return []
    packets = [packet_of(action, _wire_id(member)) for action in entry.actions]
    return [packet for packet in packets if packet is not None]


def _keep(*strings: str | None) -> JsonObject:
    """Java's strings may be null or hold lone surrogates, which only escaped JSON can carry."""
    return {"strings": json.dumps(strings)}


def _kept(extra: JsonObject) -> list[str | None]:
    strings: list[str | None] = json.loads(extra["strings"])
    return strings


def _wire_id(member: Member) -> int:
    return FIRST_ID + member.arrival
