"""The rules of docs/protocols/gomokujson.md, in brief."""

from gameserver.framework.conformance import Cases, Rule

RULES = (
    Rule("GJ-1", "O", "A form POST logs in, and is answered with a uuid or an error."),
    Rule("GJ-2", "O", "login2 is answered by login. The action login logs nobody in."),
    Rule("GJ-3", "O", "A message is an object with an action. All scalars but two are strings."),
    Rule("GJ-4", "D", "One port serves both parts. The server reads JSON5 and writes JSON."),
    Rule(
        "GJ-5",
        "D",
        "A first login makes the account, if registration is open. Guessing is throttled.",
        unobservable="How a password is stored.",
    ),
    Rule(
        "GJ-6",
        "D",
        "A uuid is a lasting secret. A newer login takes over, and none in time closes.",
        unobservable="That a uuid outlives a restart, and ends after 24 h.",
    ),
    Rule("GJ-7", "D", "A request that cannot be met gets an error, and changes nothing."),
    Rule("GJ-8", "D", "The connection says who acts, whatever userId a request holds."),
    Rule(
        "GJ-9",
        "O",
        "getAnnouncement is answered by announcement.",
        unobservable="What happens when the operator sets it.",
    ),
    Rule("GJ-10", "O", "getRoomList is answered by roomList: an array of arrays of players."),
    Rule("GJ-11", "O", "userInfo is answered by userInfo. Each user has an id of its own."),
    Rule("GJ-12", "O", "createRoom is answered, and each room has an id of its own."),
    Rule("GJ-13", "O", "After joinRoom the room gets joinRoom, and its lists have both players."),
    Rule("GJ-14", "O", "After exitRoom, the player who stays gets exitRoom."),
    Rule("GJ-15", "O", "After kick, the kicked player gets moveOut."),
    Rule("GJ-16", "O", "getRoomSons is answered by roomSons."),
    Rule("GJ-17", "O", "getRoomName is answered."),
    Rule(
        "GJ-18",
        "O",
        "onlineInfo gives the number of users online.",
        unobservable="Its form, if none comes. The original does not say when one is due.",
    ),
    Rule("GJ-19", "X", "invite sends that user an Invitation, and the inviter a toast."),
    Rule("GJ-20", "O", "After sendMsg, the other player gets msg."),
    Rule("GJ-21", "O", "The other player gets prepare. Once both are ready, both get startGame."),
    Rule(
        "GJ-22",
        "O",
        "The opponent gets a legal drop, then playUser. An illegal one changes nothing.",
        unobservable="The chessboard after a move that changes other cells: Gomoku has none.",
    ),
    Rule("GJ-23", "O", "Five in a line ends the game, and each player gets its own chessEnd."),
    Rule("GJ-24", "O", "getChessboardData gives a digit per cell: 0 empty, 1 white, 2 black."),
    Rule("GJ-25", "O", "getChessboardXY is answered by refreshLattice, with the same digits."),
    Rule("GJ-26", "O", "getChessType is answered by chessType: 0 black, 1 white."),
    Rule("GJ-27", "O", "After concedeDefeat the opponent gets userEnd, and both get chessEnd."),
    Rule("GJ-28", "O", "regretChess is answered. A stone that is said to be taken back is gone."),
    Rule("GJ-29", "O", "When a socket is lost, the opponent gets userDrop."),
    Rule(
        "GJ-30",
        "X",
        "joinRoom has the keys that the GoBang client reads.",
        unobservable="Its login and room list, which a listener has only with gobang_client.",
    ),
)

case = Cases(RULES)
