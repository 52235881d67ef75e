"""The rules of docs/protocols/objectpackets.md, in brief."""

from gameserver.framework.conformance import Cases, Rule

RULES = (
    Rule("OP-1", "O", "Each direction is one object stream, whose header is not held back."),
    Rule("OP-2", "O", "Each side reads what Java writes, and writes only well-formed packets."),
    Rule(
        "OP-3", "O", "A newcomer and the others get NEWPLAYER for each other, each with its own id."
    ),
    Rule("OP-4", "O", "In a match, packets go to the others unchanged, once and in order."),
    Rule("OP-5", "O", "When a socket closes, the others get DISCONNECTPLAYER with its id."),
    Rule("OP-6", "D", "Who joins during a match gets the roster, but no GAMESTART or entities."),
    Rule(
        "OP-7",
        "D",
        "Any other class, shape or order of packets closes the connection.",
        unobservable="That nothing is instantiated or imported by name.",
    ),
    Rule("OP-8", "D", "Player ids start at 1,000,000,000. A packet past a limit is dropped."),
    Rule(
        "OP-9",
        "D",
        "Any player starts a match, and only once its starter has left can another replace it.",
        unobservable="Who has won, and what the record says: no packet tells.",
    ),
    Rule("OP-10", "D", "After GAMESTART, a MESSAGE is held until the player's position, or 5 s."),
    Rule(
        "OP-11",
        "D",
        "A reference to a handle that has been let go closes the connection, and is never misread.",
        unobservable="That the server's memory stays bounded.",
    ),
    Rule(
        "OP-12", "X", "With several rooms, a joiner gets one that waits, a new one, or the oldest."
    ),
)

case = Cases(RULES)
