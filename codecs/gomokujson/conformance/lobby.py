"""Cases about the lobby. Those marked O look only at shapes, and at what the asker gets."""

from gameserver.codecs.gomokujson.conformance.rules import case
from gameserver.codecs.gomokujson.conformance.users import (
    DIGITS,
    STRING,
    Run,
    User,
    logged_in,
    next_game,
    owner,
    room,
    user,
    with_new_accounts,
)
from gameserver.framework.conformance import TEXT, Such, check, in_any_order, matches, other_than

COUNTING_TIME = 5
RECORD = ("icon", "userId", "lv", "winningRat", "escapeRate", "warRecord")
ONLINE = {"action": "onlineInfo"}


def entry(it: User, ready: bool = False) -> dict[str, str]:
    return {**it.who, "isPrepare": str(ready).lower()}


def is_told_of_entry(it: User, newcomer: User, members: list[User]) -> None:
    it.next_is("joinRoom", **newcomer.who, roomId=members[0].room, roomName=members[0].name)
    it.next_is("roomInfo", userList=[each.who for each in members])
    it.next_is("refreshRoom", users=[entry(each) for each in members])


@case("GJ-9.1", "getAnnouncement is answered by announcement")
def _(t: Run) -> None:
    ada = user(t)
    ada.do("getAnnouncement")
    ada.gets("announcement", msg=STRING)


@case("GJ-9.2", "announcement has its text twice", "D")
def _(t: Run) -> None:
    ada = user(t)
    ada.do("getAnnouncement")
    announcement = ada.gets("announcement", msg=STRING)
    check("announcement", announcement, {"text": announcement["msg"]})


@case("GJ-10.1", "roomList has each room as an array of its players")
def _(t: Run) -> None:
    ada, bo = room(t)
    with t.setting_up():
        bo.do("prepare")
        bo.gets("prepare")
    check("the room", ada.listed_room(), in_any_order(entry(ada), entry(bo, ready=True)))


@case("GJ-10.2", "Each entry adds roomId and roomName", "D")
def _(t: Run) -> None:
    ada = owner(t)
    check("the room", ada.listed_room(), [{"roomId": ada.room, "roomName": ada.name}])


@case("GJ-10.3", "A page has 10 rooms, 0 means 1, and past the end it is empty", "D")
def _(t: Run) -> None:
    with_new_accounts(t)
    ada, *_others = (owner(t, f"P{number}") for number in range(11))
    several = Such("2 or more", lambda pages: DIGITS.test(pages) and int(pages) >= 2)
    for number in (0, 1):
        first = ada.page(number)
        check(f"page {number}", first, {"page": "1", "pages": several})
        check(f"the number of rooms on page {number}", len(first["list"]), 10)
    check("page 2", ada.page(2), {"page": "2", "list": Such("some rooms", len)})
    check("page 99999", ada.page(99999), {"list": []})


@case("GJ-11.1", "userInfo has the user's name, or the whole record")
def _(t: Run) -> None:
    """The original has these two shapes, and does not say which comes when."""
    ada = logged_in(t)
    ada.do("userInfo")
    info = ada.gets("userInfo")
    whole = dict.fromkeys(RECORD, STRING) | {"user": ada.name}
    if info.keys() & whole:
        check("userInfo", info, whole)
    if "userName" in info or not info.keys() & whole:
        check("userInfo", info, {"userName": ada.name})


def record(played: int, won: int, escaped: int = 0, level: int = 1) -> dict[str, str]:
    numbers = {"warRecord": played, "winningRat": won, "escapeRate": escaped, "lv": level}
    return {key: str(number) for key, number in numbers.items()}


@case("GJ-11.2", "userInfo merges both shapes, and a userId asks about someone else", "D")
def _(t: Run) -> None:
    with_new_accounts(t)
    ada, bo = user(t), user(t, "Bo")
    ada.do("userInfo", userId=bo.id)
    ada.next_is("userInfo", **bo.who, userName=bo.name, icon="", **record(0, 0))


@case.each(
    {
        "GJ-11.3": ("The rates are whole percentages, rounded down", 2, 66, 1),
        "GJ-11.4": ("Ten wins raise lv", 10, 90, 2),
    },
    "D",
)
def _(t: Run, wins: int, rate: int, level: int) -> None:
    with_new_accounts(t)
    t.takes((wins + 1) * t.options.countdown)
    ada, bo = room(t)
    for loser in [ada] + [bo] * wins:
        next_game(t, ada, bo)
        with t.setting_up():
            loser.do("concedeDefeat")
            ada.gets("chessEnd")
    check("userInfo", ada.catch_up(), record(wins + 1, rate, level=level))


@case("GJ-12.1", "createRoom is answered, and not by an error")
def _(t: Run) -> None:
    ada = user(t)
    ada.do("createRoom", name=ada.name)
    ada.expect({"action": other_than("error")})


@case("GJ-12.2", "The creator enters the room, and is answered as a joiner is", "D")
def _(t: Run) -> None:
    ada = user(t)
    ada.do("createRoom", name="Żółw <&>")
    ada.next_is("joinRoom", **ada.who, roomId=DIGITS, roomName="Żółw <&>")
    ada.next_is("roomInfo", userList=[ada.who])
    ada.next_is("refreshRoom", users=[entry(ada)])


@case("GJ-13.1", "joinRoom is answered by joinRoom, roomInfo and refreshRoom")
def _(t: Run) -> None:
    ada, bo = owner(t), user(t, "Bo")
    bo.joins(ada)
    bo.gets("joinRoom", **bo.who, roomId=ada.room, roomName=ada.name)
    bo.gets("roomInfo", userList=in_any_order(ada.who, bo.who))
    bo.gets("refreshRoom", users=in_any_order(entry(ada), entry(bo)))


@case("GJ-13.2", "The whole room gets all three in that order, and roomId decides", "D")
def _(t: Run) -> None:
    ada, bo = owner(t), user(t, "Bo")
    bo.do("joinRoom", roomId=ada.room, roomName="Some other name")
    for each in (ada, bo):
        is_told_of_entry(each, bo, [ada, bo])


@case("GJ-13.3", "A user is in one room at most", "D")
def _(t: Run) -> None:
    ada, bo = owner(t), owner(t, "Bo")
    bo.is_refused(409, "joinRoom", roomId=ada.room)
    bo.is_refused(409, "createRoom", name="Another")


@case("GJ-14.1", "exitRoom is answered by exitRoom")
def _(t: Run) -> None:
    _ada, bo = room(t)
    bo.do("exitRoom")
    bo.gets("exitRoom", **bo.who)


@case("GJ-14.2", "Who stays gets exitRoom, then refreshRoom, and now owns the room", "D")
def _(t: Run) -> None:
    ada, bo = room(t)
    ada.do("exitRoom")
    ada.next_is("exitRoom")
    bo.next_is("exitRoom", **ada.who)
    bo.next_is("refreshRoom", users=[entry(bo)])
    ada.hears_nothing()
    ada.joins(ada)
    bo.gets("joinRoom")
    bo.do("kick", userId=ada.id)
    bo.gets("moveOut", OutUserId=ada.id)


@case("GJ-14.3", "An empty room goes", "D")
def _(t: Run) -> None:
    ada = owner(t)
    with t.setting_up():
        ada.do("exitRoom")
        ada.gets("exitRoom")
    ada.is_refused(404, "getRoomSons", roomId=ada.room)


@case("GJ-15.1", "kick is answered by moveOut")
def _(t: Run) -> None:
    ada, bo = room(t)
    ada.do("kick", userId=bo.id)
    ada.gets("moveOut", **ada.who, outUser=bo.name, OutUserId=bo.id)


@case("GJ-15.2", "The kicked gets moveOut too and is in no room, and refreshRoom follows", "D")
def _(t: Run) -> None:
    ada, bo = room(t)
    ada.do("kick", userId=bo.id)
    for each in (ada, bo):
        each.next_is("moveOut", OutUserId=bo.id)
    ada.next_is("refreshRoom", users=[entry(ada)])
    bo.is_refused(409, "prepare")


@case("GJ-15.3", "Only the owner kicks, and not in a game", "D")
def _(t: Run) -> None:
    ada, bo = room(t)
    bo.is_refused(403, "kick", userId=ada.id)
    next_game(t, ada, bo)
    ada.is_refused(409, "kick", userId=bo.id)


@case("GJ-16.1", "roomSons gives the number of players, as a number")
def _(t: Run) -> None:
    ada, _bo = room(t)
    ada.do("getRoomSons", roomId=ada.room)
    ada.gets("roomSons", nums=2)


@case("GJ-17.1", "getRoomName is answered, and not by an error")
def _(t: Run) -> None:
    ada = owner(t)
    ada.do("getRoomName", roomId=ada.room)
    ada.expect({"action": other_than("error")})


@case("GJ-17.2", "The answer is roomInfo with roomId and roomName, to outsiders too", "D")
def _(t: Run) -> None:
    ada, bo = owner(t), user(t, "Bo")
    bo.do("getRoomName", roomId=ada.room)
    bo.next_is("roomInfo", userList=[ada.who], roomId=ada.room, roomName=ada.name)


@case("GJ-18.1", "onlineInfo has nums")
def _(t: Run) -> None:
    ada = user(t)
    with t.setting_up("D"):  # the original does not say when one comes
        info = next((each for each in ada.heard if matches(ONLINE, each)), None) or ada.find(ONLINE)
    check("onlineInfo", info, {"nums": DIGITS})


@case("GJ-18.2", "onlineInfo comes on a change, at most once in 5 s", "D")
def _(t: Run) -> None:
    bo, cy, ada = user(t, "Bo"), user(t, "Cy"), user(t)  # a login may be slow, and leaving is not
    bo.hang_up()
    cy.hang_up()
    ada.do("userInfo")  # which must not bring the count sooner either
    ada.find(ONLINE, ada.opened_at + COUNTING_TIME, extra=2 * COUNTING_TIME)


@case("GJ-19.1", "The invited gets an Invitation that it can join by, and the inviter a toast")
def _(t: Run) -> None:
    ada, bo = owner(t), user(t, "Bo")
    ada.do("invite", userId=bo.id)
    ada.next_is("toast", id=DIGITS, msg=TEXT)
    inviter = {"invitationuser": ada.name, "invitationUserId": ada.id}
    bo.next_is("Invitation", **inviter, roomId=ada.room, roomName=ada.name)
    bo.joins(ada)
    ada.next_is("joinRoom", **bo.who)


@case("GJ-20.1", "sendMsg is answered by msg")
def _(t: Run) -> None:
    _ada, bo = room(t)
    bo.do("sendMsg", msg="Hello")
    bo.gets("msg", **bo.who)


@case("GJ-20.2", "The room gets the text in msg, and nobody else does", "D")
def _(t: Run) -> None:
    (ada, bo), cy = room(t), user(t, "Cy")
    bo.do("sendMsg", msg=(text := '你好 "<b>"\n🐢'))
    for each in (ada, bo):
        each.next_is("msg", **bo.who, msg=text)
    cy.hears_nothing()
