"""The rules of docs/protocols/xmlbot.md, in brief."""

from gameserver.framework.conformance import Cases, Rule

RULES = (
    Rule("XB-1", "O", "Every client message but a confirmation is accepted, or refused with why."),
    Rule("XB-2", "O", "The third bad message in a row closes. An accepted one resets the count."),
    Rule("XB-3", "O", "A message that the server does not expect closes the connection."),
    Rule("XB-4", "O", "A player's hello seats it in a game with a free seat, or opens one."),
    Rule(
        "XB-5",
        "O",
        "A game that an operator has opened accepts its players by name.",
        needs="reserved",
    ),
    Rule("XB-6", "O", "Both players get params, and confirm params and every move that they get."),
    Rule("XB-7", "O", "A legal move goes to opponent and observers. An illegal one is refused."),
    Rule(
        "XB-8",
        "O",
        "A player's clock runs from its confirmation until its move arrives.",
        needs="move_time",
    ),
    Rule(
        "XB-9", "O", "The last move is accepted. Both get game-over with the winner, and a close."
    ),
    Rule("XB-10", "O", "An observer gets games, picks one, gets its log, and follows it live."),
    Rule("XB-11", "D", "Any layout and declared encoding is read. A line a message is written."),
    Rule("XB-12", "D", "A confirmation repeats its message's id. Others carry the hello's."),
    Rule("XB-13", "D", "What is ill-formed, unknown, incomplete or illegal counts as bad."),
    Rule("XB-14", "D", "An unexpected message is refused with the reason, and then closed on."),
    Rule("XB-15", "D", "A player who is closed, disconnects or runs out of time loses."),
    Rule(
        "XB-16",
        "D",
        "A move has move_time, through refusals, and from ack_grace on if nothing is confirmed.",
        unobservable="That a client's refusal is logged.",
    ),
    Rule(
        "XB-17",
        "D",
        "Time that the server loses is never charged.",
        unobservable="All of it, since a client cannot stall the server or its disk.",
    ),
    Rule("XB-18", "D", "The first to arrive begins. Names have limits, and titles are distinct."),
    Rule(
        "XB-19",
        "D",
        "games follows each change. An observer gets every move and error live, then the end.",
        unobservable="The log after an undo, which only players on other protocols can cause.",
    ),
    Rule("XB-20", "D", "time is the time since the game began, as minutes:seconds.hundredths."),
    Rule("XB-21", "X", "game-over has a reason, and no name after a draw. A move has ms."),
    Rule(
        "XB-22",
        "X",
        "A hello may name a game, a room and a token.",
        unobservable="How a guest is shown, since this protocol shows only names.",
    ),
    Rule(
        "XB-23",
        "X",
        "params has a secret by which to resume, and says whether a log follows.",
        unobservable="Resuming after a restart, since a client cannot restart the server.",
    ),
    Rule("XB-24", "X", "In any game, the <type> values are the arguments of the turn's actions."),
    Rule("XB-25", "O", "All that the server writes is well-formed messages, each with an id."),
)

case = Cases(RULES)
