"""Games that ask and emit in the ways that a client or a page must show."""

from pydantic import BaseModel, Field

from gameserver import Action, Drawing, Game, Rect, Text, action, player_name


class Offer(BaseModel):
    wood: int = Field(ge=0, le=5)
    note: str = ""


class Bazaar(Game):
    """It has no secrets, and is drawn, in its waiting room too."""

    name = "bazaar"
    seats = range(2, 4)

    stalls: dict[int, str] = {}
    wood: int = 0

    def drawing(self, seat, table):
        names = [f"{player_name(slot)} sells {ware}" for slot, ware in self.stalls.items()]
        shapes = [Text(5, 1 + row, name, size=0.6) for row, name in enumerate(names)]
        if not table.playing:
            fish = Action("sell", {"ware": "fish"})
            shapes.append(Rect(3, 4, 4, 1, action=fish, label="Sell fish"))
        elif table.question and table.question.choices:
            accept = Action("answer", {"value": True})
            shapes.append(Rect(3, 4, 4, 1, action=accept, label="Shake hands"))
        return Drawing(10, 6, shapes)

    @action(when="waiting", lasting=True)
    def sell(self, turn, ware: str):
        self.stalls[turn.seat] = ware

    @action
    async def trade(self, turn):
        offer = await turn.ask(turn.seat, "What do you offer?", Offer, default=Offer(wood=0))
        turn.emit("offer", text=f"{player_name(turn.seat)} offers {offer.note}")
        if await turn.ask(1 - turn.seat, f"Trade with {player_name(turn.seat)}?", [False, True]):
            self.wood += offer.wood
            turn.emit("got", text=f"You got {offer.wood} wood", to=1 - turn.seat)

    @action
    def chop(self, turn):
        self.wood += 1
        turn.emit("chop", text="Timber!")
        turn.emit("tired", to=turn.seat)
        turn.keep()
        turn.allow_undo()


class Sparks(Game):
    """A world whose `setup` asks twice."""

    name = "sparks"
    seats = range(1, 2)
    pace = "realtime"
    tick_time = 0.1

    kit: list[str] = []
    ticks: int = 0

    async def setup(self, table):
        for choices in ["red", "blue"], ["axe", "bow"]:
            self.kit.append(await table.ask(0, "Pick", choices))

    def on_tick(self, table):
        self.ticks += 1
        table.emit("tick", self.ticks)

    @action
    def press(self, turn):
        turn.emit("spark")


class Whispers(Game):
    """Its first turn is a secret, in which a step tells everyone something."""

    name = "whispers"
    seats = ("a", "b")

    def setup(self, table):
        table.emit("dusk")
        table.pass_to(0)

    def view(self, seat):
        return {}

    @action
    def step(self, turn, is_loud: bool):
        turn.emit("step", to=None if is_loud else turn.seat)
        turn.keep()
        turn.allow_undo()
