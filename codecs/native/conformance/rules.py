"""The rules of docs/protocols/native.md, in brief."""

from gameserver.framework.conformance import Cases, Rule

RULES = (
    Rule("NP-1", "O", "Each request gets one answer, in order, with its id, before its news."),
    Rule(
        "NP-2",
        "O",
        "A request that cannot be met is refused with a code, and changes nothing.",
        unobservable="The code failed, which needs a server or rules that break.",
    ),
    Rule(
        "NP-3", "O", "Only hello and list_games are taken before a welcome, which is due in 10 s."
    ),
    Rule(
        "NP-4",
        "O",
        "A hello makes a guest, or logs in to an account by password or token.",
        unobservable="That a token ends after 24 h.",
    ),
    Rule("NP-5", "O", "create_room seats a host. A match starts when all are ready, or on start."),
    Rule("NP-6", "O", "quick_match takes a seat in the oldest room that waits, or opens one."),
    Rule("NP-7", "O", "list_rooms gives the listed rooms. An unlisted one needs its key."),
    Rule("NP-8", "O", "A client is in one room at most. A full or closed room is a conflict."),
    Rule(
        "NP-9",
        "O",
        "An accepted act goes to everyone as an entry. Others are out_of_turn or illegal.",
        unobservable="That an entry is stored before it is sent.",
    ),
    Rule(
        "NP-10",
        "O",
        "Each client gets only its own view, and no other seat's secrets.",
        needs="secret_game",
    ),
    Rule("NP-11", "O", "A watcher gets the history, then the news. It cannot act or chat."),
    Rule("NP-12", "O", "resign, or leave in a match, drops out of it."),
    Rule("NP-13", "O", "undo takes back one's last turn, if all the others agree."),
    Rule("NP-14", "O", "chat goes to the room's players, up to 1,000 characters. A scene has it."),
    Rule(
        "NP-15",
        "O",
        "A lost player's seat is kept for a while, for a hello with its secret or account.",
        unobservable="That it is kept across a restart, since a client cannot restart the server.",
    ),
    Rule(
        "NP-16",
        "O",
        "Only the host kicks, between matches, and starts or stops a hosted room.",
        unobservable="That a kicked player may join again after 10 minutes.",
    ),
    Rule("NP-17", "O", "A handshake from a foreign origin gets status 403."),
    Rule("NP-18", "O", "With patches, a view comes whole only in a scene or at a start."),
    Rule("NP-19", "O", "With msgpack, a match's news may come as MessagePack in binary frames."),
    Rule(
        "NP-20",
        "O",
        "In a game with ticks, an input is answered with the next tick, which brings the view.",
        unobservable="Which inputs a view includes, since only the game knows what they do.",
        needs="tick_game",
    ),
    Rule("NP-21", "O", "With drawings, a redrawn follows each change of the client's drawing."),
    Rule("NP-22", "O", "Players may choose options and times, and are paired by their choice."),
    Rule("NP-23", "O", "step_away keeps the seat, my_rooms lists it, and join enters it again."),
    Rule("NP-24", "O", "A player may have several sockets, but only one in each room."),
    Rule("NP-25", "O", "rematch opens one room for the players of an ended match."),
    Rule(
        "NP-26",
        "O",
        "An act that names its decision is refused if it is late, and never played twice.",
        unobservable="That this holds across a restart.",
    ),
    Rule(
        "NP-27",
        "O",
        "A question goes to its seat alone, and the action answer answers it.",
        needs="asking_game",
    ),
    Rule(
        "NP-28",
        "O",
        "Events come with their step, and a scene has the latest.",
        unobservable="Whom an event is for, since only the game knows that.",
        needs="asking_game",
    ),
    Rule(
        "NP-29",
        "O",
        "The undo_seat takes its last step back with no consent.",
        needs="asking_game",
    ),
    Rule(
        "NP-30",
        "O",
        "A waiting room has a view, if the game has actions for that time.",
        needs="asking_game",
    ),
    Rule("NP-31", "O", "A player may choose a free seat, and has it in every match of the room."),
    Rule(
        "NP-32",
        "O",
        "A room may have a short code, with which anyone can join it.",
        unobservable="The limit on wrong codes, which would lock the other cases out.",
    ),
    Rule("NP-33", "O", "A screen hosts a room, holds no seat, and gets what a watcher gets."),
    Rule("NP-34", "O", "A rematch's room shows what has become of each offer."),
    Rule("NP-35", "O", "my_rooms and inbox list what waits for a player."),
)

case = Cases(RULES)
