"""Cases about the lobby. Those marked O look at answers, and at what the other player is told."""

from gameserver.codecs.gomokujson.conformance.invariants import DIGITS, STRING
from gameserver.codecs.gomokujson.conformance.rules import case
from gameserver.codecs.gomokujson.conformance.users import (
    ANNOUNCEMENT,
    Run,
    User,
    catch_up,
    logged_in,
    next_game,
    owner,
    room,
    user,
    with_new_accounts,
)
from gameserver.framework.conformance import (
    TEXT,
    Skip,
    Such,
    check,
    in_any_order,
    matches,
    other_than,
)

COUNTING_TIME = 5
ONLINE = {"action": "onlineInfo"}


def entry(it: User, ready: bool = False) -> dict[str, object]:
    return {**it.who, "isPrepare": str(ready).lower()}


def is_told_of_entry(it: User, newcomer: User, members: list[User]) -> None:
    it.next_is("joinRoom", **newcomer.who, roomId=members[0].room, roomName=members[0].name)
    it.next_is("roomInfo", userList=[each.who for each in members])
    it.next_is("refreshRoom", users=[entry(each) for each in members])


@case("GJ-9.1", "getAnnouncement is answered by announcement")
def _(t: Run) -> None:
    ada = logged_in(t)
    ada.do("userInfo")
    with t.setting_up(), t.judging("GJ-11"):
        ada.gets("userInfo")
    ada.forget()
    ada.do("getAnnouncement")
    ada.find(ANNOUNCEMENT)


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
        ada.gets("prepare")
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
    check("userInfo", info, dict.fromkeys(info.keys() & {"user", "userName"}, ada.name))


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


@case("GJ-12.3", "A room that is made after another has gone gets a free id", disruptive=True)
def _(t: Run) -> None:
    """It runs alone, since other cases' rooms could hide an id that is only a count."""
    ada, bo = owner(t), owner(t, "Bo")
    with t.setting_up("D"):
        ada.do("exitRoom")
        ada.catch_up()
        ada.creates_room()
    check("the new room's id", ada.room, other_than(bo.room))


@case("GJ-12.2", "The creator enters the room, and is answered as a joiner is", "D")
def _(t: Run) -> None:
    ada = user(t)
    ada.do("createRoom", name="Żółw <&>")
    ada.next_is("joinRoom", **ada.who, roomId=DIGITS, roomName="Żółw <&>")
    ada.next_is("roomInfo", userList=[ada.who])
    ada.next_is("refreshRoom", users=[entry(ada)])


@case("GJ-13.1", "The room gets joinRoom, and any list of its players has both")
def _(t: Run) -> None:
    ada, bo = owner(t), user(t, "Bo")
    bo.joins(ada)
    ada.gets("joinRoom", **bo.who, roomId=ada.room, roomName=ada.name)
    bo.record()
    for news in bo.forget():
        for key in news.keys() & {"userList", "users"}:
            check(news["action"], news[key], in_any_order(ada.who, bo.who))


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


@case("GJ-14.1", "The player who stays gets exitRoom")
def _(t: Run) -> None:
    ada, bo = room(t)
    bo.do("exitRoom")
    ada.gets("exitRoom", **bo.who)


@case(
    "GJ-14.4",
    "The creator can leave, while the kit finds out if the room stays",
    finds=["room_stays"],
)
def _(t: Run) -> None:
    ada, bo = room(t)
    ada.do("exitRoom")
    catch_up(ada, bo)
    check("roomSons", nums := bo.counts_room(), other_than(2))
    t.found(f"A room {'stays' if nums else 'goes'} when its creator leaves.", room_stays=bool(nums))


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


@case("GJ-15.1", "The kicked player gets moveOut")
def _(t: Run) -> None:
    ada, bo = room(t)
    ada.do("kick", userId=bo.id)
    bo.gets("moveOut", **ada.who, outUser=bo.name, OutUserId=bo.id)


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


@case("GJ-18.1", "onlineInfo counts at least the user who gets it")
def _(t: Run) -> None:
    ada = user(t)
    counts = [each for each in ada.heard if matches(ONLINE, each)]
    if not (info := counts[-1] if counts else ada.poll(pattern=ONLINE)):
        raise Skip("The server sent no onlineInfo, which the original allows.")
    check("onlineInfo", info, {"nums": other_than("0")})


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


@case("GJ-20.1", "The other player gets msg")
def _(t: Run) -> None:
    ada, bo = room(t)
    bo.do("sendMsg", msg="Hello")
    ada.gets("msg", **bo.who)


@case("GJ-20.2", "The room gets the text in msg, and nobody else does", "D")
def _(t: Run) -> None:
    (ada, bo), cy = room(t), user(t, "Cy")
    bo.do("sendMsg", msg=(text := '你好 "<b>"\n🐢'))
    for each in (ada, bo):
        each.next_is("msg", **bo.who, msg=text)
    cy.hears_nothing()


@case("GJ-30.1", "joinRoom has userid and roomid too")
def _(t: Run) -> None:
    ada = user(t)
    ada.do("createRoom", name=ada.name)
    news = ada.gets("joinRoom")
    check("joinRoom", news, {"userid": news["userId"], "roomid": news["roomId"]})
