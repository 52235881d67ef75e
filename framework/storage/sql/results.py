"""The results that their players have yet to see."""

from gameserver.framework.storage.database import Connection
from gameserver.framework.storage.records import MatchSummary, ResultsMarked, SeatPassed
from gameserver.framework.storage.sql.accounts import pass_seat
from gameserver.framework.storage.sql.matches import find_matches
from gameserver.framework.storage.sql.rows import chunks, marks

MAX_LISTED = 100


def mark(db: Connection, record: ResultsMarked) -> None:
    for players in chunks(record.players):
        db.execute(
            "UPDATE seats SET is_unseen = ?"
            f" WHERE match_id = ? AND seat >= 0 AND player IN ({marks(players)})",
            [int(not record.is_seen), record.match_id, *players],
        )


def pass_on(db: Connection, seats: list[SeatPassed]) -> None:
    """Each stays unseen, for its new player."""
    for seat in seats:
        pass_seat(db, seat)


def unseen(db: Connection, player: str) -> list[MatchSummary]:
    """The last to end comes first."""
    rows = db.execute(
        "SELECT id FROM seats JOIN matches ON id = match_id WHERE player = ? AND is_unseen = 1"
        " AND ended_at IS NOT NULL ORDER BY ended_at DESC LIMIT ?",
        [player, MAX_LISTED],
    ).fetchall()
    found = find_matches(db, [match for (match,) in rows])
    return sorted(found, key=lambda each: each.ended_at or 0, reverse=True)
