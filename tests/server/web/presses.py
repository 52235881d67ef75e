"""Games whose drawings change under the player's finger."""

from gameserver import Action, Drawing, Game, Rect, action


class Presses(Game):
    """The second seat keeps the turn until it says `pass_on`."""

    name = "presses"
    seats = range(2, 3)
    price: int = 0
    done: list[str] = []

    def setup(self, table):
        table.pass_to(1)

    @action
    def do(self, turn, what: str):
        self.done.append(what)
        turn.pass_to(turn.seat)

    @action
    def pass_on(self, turn): ...

    @action(off_turn=True)
    def charge(self, turn):
        self.price += 1

    @action
    async def quiz(self, turn):
        for text in "First?", "Second?":
            self.done.append(await turn.ask(1, text, ["yes", "no"]))
        turn.pass_to(1)

    def drawing(self, seat):
        def button(x, y, what, label=None):
            click = Action("do", {"what": what})
            return Rect(x, y, 2, 1, fill="accent", action=click, label=label or what)

        card = Rect(0, 1.5, 2, 1, fill="muted", label="card", then=[button(0, 2.5, "discard")])
        shapes = [button(0, 0, "check"), button(3, 0, "pay", f"pay {self.price}"), card]
        keys = {"ArrowLeft": Action("do", {"what": "left"})}
        return Drawing(5, 4, shapes, keys=keys | {"p": Action("do", {"what": f"p{self.price}"})})


class Steering(Game):
    """Its one button means something new after each press."""

    name = "steering"
    seats = range(2, 3)
    pace = "realtime"
    done: list[int] = []

    @action
    def do(self, turn, what: int):
        self.done.append(what)

    def drawing(self, seat):
        click = Action("do", {"what": len(self.done)})
        return Drawing(5, 4, [Rect(0, 0, 2, 1, fill="accent", action=click)], keys={"p": click})


class Field(Game):
    """Players come and go while it runs."""

    name = "field"
    seats = range(1, 9)
    pace = "realtime"

    @action
    def wave(self, turn): ...

    def on_join(self, turn): ...

    def drawing(self, seat):
        return Drawing(4, 4, [Rect(0, 0, 4, 4, fill="board")])


class Tag(Game):
    """In real time, any player may put another out."""

    name = "tag"
    seats = range(3, 4)
    pace = "realtime"

    @action
    def catch(self, turn, seat: int):
        turn.eliminate(seat)
