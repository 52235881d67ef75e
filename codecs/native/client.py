"""A blocking client."""

from collections import deque
from typing import Any, TypeVar

from gameserver.codecs.native import notices, requests
from gameserver.codecs.native.codec import PATH, decode_notice, encode
from gameserver.codecs.native.notices import Notice
from gameserver.codecs.native.requests import Request
from gameserver.protocol import Action, Json, UnexpectedMessage, WebSocketClient, netloc

T = TypeVar("T")


class Refused(UnexpectedMessage):
    def __init__(self, refusal: notices.Refused) -> None:
        super().__init__(refusal.reason)
        self.code = refusal.code


class NativeClient(WebSocketClient[Notice, Request]):
    """Requests wait for their answer and raise `Refused`. News that came first is kept."""

    def __init__(self, server: tuple[str, int] | str, timeout: float | None = 10.0) -> None:
        """The server is an address, or the `http` or `https` URL of a `web` listener."""
        base = (
            server.replace("http", "ws", 1) if isinstance(server, str) else f"ws://{netloc(server)}"
        )
        super().__init__(base + PATH, decode_notice, encode, timeout)
        self._news: deque[Notice] = deque()

    def receive(self) -> Notice:
        return self._news.popleft() if self._news else super().receive()

    def ask(self, request: Request, answer: type[T]) -> T:
        self.send(request)
        while not isinstance(notice := super().receive(), notices.Answer):
            self._news.append(notice)
        if isinstance(notice, notices.Refused):
            raise Refused(notice)
        if not isinstance(notice, answer):
            raise UnexpectedMessage(f"Expected {answer.__name__}, got {notice}.")
        return notice

    def hello(self, name: str, **credentials: Any) -> notices.Welcome:
        """The credentials are `password` (with `create`), `token` or `secret`."""
        self.welcome = self.ask(requests.Hello(name=name, **credentials), notices.Welcome)
        return self.welcome

    def create_room(self, game: str, name: str = "", **terms: Any) -> notices.Scene:
        """The terms are the request's other fields, such as `listed`, `seat`, `code` and `play`."""
        return self._scene(requests.CreateRoom(game=game, name=name, **terms))

    def quick_match(self, game: str, **terms: Any) -> notices.Scene:
        return self._scene(requests.QuickMatch(game=game, **terms))

    def join(self, room: int, key: str | None = None, *, seat: int | None = None) -> notices.Scene:
        return self._scene(requests.Join(room=room, key=key, seat=seat))

    def join_by_code(self, code: str, *, seat: int | None = None) -> notices.Scene:
        return self._scene(requests.Join(code=code, seat=seat))

    def watch(self, room: int, key: str | None = None) -> notices.Scene:
        return self._scene(requests.Watch(room=room, key=key))

    def look(self) -> notices.Scene:
        return self._scene(requests.Plain(type="look"))

    def rooms(self, game: str | None = None) -> tuple[notices.Room, ...]:
        """The first page of them."""
        return self.ask(requests.ListRooms(game=game), notices.Rooms).rooms

    def my_rooms(self) -> tuple[notices.Room, ...]:
        return self.ask(requests.Plain(type="my_rooms"), notices.Rooms).rooms

    def inbox(self) -> notices.Inbox:
        return self.ask(requests.Plain(type="inbox"), notices.Inbox)

    def legal_actions(self) -> tuple[Action, ...]:
        return self.ask(requests.Plain(type="legal"), notices.Legal).actions

    def act(self, action: str, /, **args: Json) -> None:
        self.ask(requests.Act(action=action, args=args), notices.Ok)

    def answer(self, decision: int, action: str, /, **args: Json) -> int | None:
        """Act for that decision, and give the number of the next."""
        act = requests.Act(action=action, args=args, decision=decision)
        return self.ask(act, notices.Ok).decision

    def do(self, request: Any) -> None:
        """One of `ready`, `start`, `stop`, `resign`, `undo`, `decline`, `leave` and `step_away`."""
        self.ask(requests.Plain(type=request), notices.Ok)

    def _scene(self, request: Request) -> notices.Scene:
        return self.ask(request, notices.SceneShown).scene
