"""The rules of docs/protocols/gomokujson.md, in brief."""

from gameserver.framework.conformance import Cases, Rule

RULES = (
    Rule("GJ-1", "O", "A form POST logs in, and is answered with a uuid or an error."),
    Rule("GJ-2", "O", "login2 is answered by login. The WebSocket action login always fails."),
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
    Rule("GJ-11", "O", "userInfo is answered by userInfo, with the user's record."),
    Rule("GJ-12", "O", "createRoom is answered. The creator owns and enters the room."),
    Rule("GJ-13", "O", "joinRoom is answered by joinRoom, roomInfo and refreshRoom."),
    Rule("GJ-14", "O", "exitRoom is answered by exitRoom."),
    Rule("GJ-15", "O", "kick is answered by moveOut."),
    Rule("GJ-16", "O", "getRoomSons is answered by roomSons."),
    Rule("GJ-17", "O", "getRoomName is answered."),
    Rule("GJ-18", "O", "onlineInfo gives the number of users online."),
    Rule("GJ-19", "X", "invite sends that user an Invitation, and the inviter a toast."),
    Rule("GJ-20", "O", "sendMsg is answered by msg."),
    Rule("GJ-21", "O", "prepare is answered by prepare. With both ready: countdown, startGame."),
    Rule(
        "GJ-22",
        "O",
        "drop is answered by drop, then playUser unless the game is over.",
        unobservable="The chessboard after a move that changes other cells: Gomoku has none.",
    ),
    Rule("GJ-23", "O", "At the end of a game, each player gets chessEnd."),
    Rule("GJ-24", "O", "getChessboardData gives a digit per cell: 0 empty, 1 white, 2 black."),
    Rule("GJ-25", "O", "getChessboardXY is answered by refreshLattice, with the same digits."),
    Rule("GJ-26", "O", "getChessType is answered by chessType: 0 black, 1 white."),
    Rule("GJ-27", "O", "concedeDefeat is answered by userEnd, then chessEnd."),
    Rule("GJ-28", "O", "regretChess asks the opponent's leave to take a move back."),
    Rule("GJ-29", "O", "When a socket is lost, the opponent gets userDrop."),
)

case = Cases(RULES)
