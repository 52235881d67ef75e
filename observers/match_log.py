"""Logs a line for each match that ends, or is suspended while it is played."""

from twisted.logger import Logger

from gameserver.protocol import Core, Envelope, events, printable

log = Logger(namespace="gameserver")


class MatchLog:
    hears = (events.Ended, events.Suspended)

    def __init__(self, core: Core) -> None:
        pass

    def __call__(self, envelope: Envelope) -> None:
        event = envelope.event
        if isinstance(event, events.Ended) and envelope.room is not None:
            outcome, players = event.outcome, event.match.players
            winner = ", ".join(f'"{players[seat].name}"' for seat in outcome.winners) or "nobody"
            log.info(
                "Match {match} of {game} is over ({reason}): {winner} won",
                match=event.match.id,
                game=envelope.room.game,
                reason=outcome.reason.value,
                winner=printable(winner),
            )
        elif isinstance(event, events.Suspended):
            log.warn(
                "Match {match} of {game}, in room {room}, is suspended: {reason}",
                match=event.match,
                game=event.game,
                room=event.room,
                reason=printable(event.reason),
            )
