"""The rules of docs/protocols/superlab.md, in brief."""

from gameserver.framework.conformance import Cases, Rule

RULES = (
    Rule("SL-1", "O", "Outside a race a join is accepted, with a free id. The first is admin."),
    Rule("SL-2", "O", "While a race runs, a join is refused."),
    Rule("SL-3", "O", "A later joiner gets a join frame for each earlier player, then the map."),
    Rule("SL-4", "O", "Earlier players get a join frame for the newcomer."),
    Rule("SL-5", "O", "The admin's map frame goes to every other player."),
    Rule("SL-6", "O", "The admin's start frame goes to every other player, and the race runs."),
    Rule("SL-7", "O", "In a race, a move goes to every player, with the mover's id."),
    Rule("SL-8", "O", "The first win goes to every player and ends the race. Others are ignored."),
    Rule("SL-9", "O", "The admin's stop frame goes to every other player, and ends the race."),
    Rule("SL-10", "O", "When an ordinary player leaves, the others get a leave frame with its id."),
    Rule("SL-11", "O", "When the admin leaves, each is sent a leave with its own id. A race ends."),
    Rule("SL-12", "D", "After SL-11 the server closes. The next joiner has a fresh room."),
    Rule("SL-13", "D", "Ids are the lowest free from 1. A refusal is 7 0 0 0, then the close."),
    Rule("SL-14", "D", "The admin gets no map on joining. The map starts as 0, and lasts."),
    Rule(
        "SL-15",
        "D",
        "Even a name that is no UTF-8 is passed on byte for byte.",
        unobservable="How observers see a name, since the protocol has none.",
    ),
    Rule(
        "SL-16", "D", "Frames that come at the wrong time, or from the wrong player, are ignored."
    ),
    Rule("SL-17", "D", "The server closes on an unknown type, and on no join or a second one."),
    Rule("SL-18", "X", "With several rooms, a joiner gets the oldest that waits, or a new one."),
    Rule(
        "SL-19",
        "X",
        "Moves and wins are taken on trust, unless the server has the maps and referees.",
        unobservable="What the record says, and the refusal of a bad map at start-up.",
    ),
    Rule("SL-20", "O", "All that the server writes is frames of the eight types."),
)

case = Cases(RULES)
