"""The picture of holdem.py. `game` is what one seat may see of it."""

from gameserver import Action, Ask, Circle, Drawing, Rect, TableView, Text, player_name

SUITS = {"c": ("♣", "clubs"), "d": ("♦", "diamonds"), "h": ("♥", "hearts"), "s": ("♠", "spades")}
FELT, PLACE, CHALK, GOLD = "#17573a", "#0f3f2a", "#ffffff", "#ffd75e"


def draw(game, seat: int | None, table: TableView) -> Drawing:
    bottom = 2.9 + 3 * ((len(game.players) + 2) // 3)
    status = f"Pot {sum(each.paid for each in game.players)}"
    shapes = [Rect(0, 0, 9.2, bottom + 1.2, fill=FELT), Text(4.6, 0.55, status, 0.45, fill=CHALK)]
    shapes += [Rect(1.7 + 1.2 * place, 1.1, 1, 1.4, fill=PLACE) for place in range(5)]
    for place, card in enumerate(game.board):
        shapes += draw_card(card, 1.7 + 1.2 * place, 1.1)
    for other in range(len(game.players)):
        in_row = min(3, len(game.players) - other // 3 * 3)
        x = 4.7 + 3 * (other % 3 - in_row / 2)
        shapes += draw_player(game, other, x, 2.9 + 3 * (other // 3), other in table.on_turn)
    if seat in table.on_turn:
        shapes += draw_buttons(game, seat, bottom)
    return Drawing(9.2, bottom + 1.2, shapes)


def draw_player(game, seat: int, x: float, y: float, is_on_turn: bool) -> list:
    it = game.players[seat]
    news = f"takes {it.won}" if it.won else it.said or (f"puts in {it.paid}" if it.paid else "")
    chips = it.stack - it.paid + it.won
    edge = GOLD if is_on_turn else None
    shapes = [
        Rect(x, y, 2.8, 2.8, fill=PLACE, stroke=edge),
        Text(x + 1.4, y + 0.35, f"{player_name(seat)}: {chips}", 0.38, 2.6, fill=CHALK),
        Text(x + 1.4, y + 2.45, news, 0.36, 2.6, fill=GOLD),
    ]
    for place, card in enumerate(it.cards):
        shapes += draw_card(card, x + 0.35 + 1.1 * place, y + 0.7)
    if seat == game.button:
        shapes.append(Circle(x + 0.15, y + 1.4, 0.24, fill=GOLD, label="The dealer's button"))
        shapes.append(Text(x + 0.15, y + 1.4, "D", 0.3, fill=PLACE))
    return shapes


def draw_card(card: str, x: float, y: float) -> list:
    if card == "?":
        return [Rect(x, y, 1, 1.4, fill="#3b4fa8", stroke=CHALK)]
    rank, (sign, suit) = card[0].replace("T", "10"), SUITS[card[1]]
    ink = "#c62828" if card[1] in "dh" else "#212121"
    return [
        Rect(x, y, 1, 1.4, fill=CHALK, label=f"{rank} of {suit}"),
        Text(x + 0.5, y + 0.7, rank + sign, 0.5, 0.9, fill=ink),
    ]


def draw_buttons(game, seat: int, y: float) -> list:
    owed = game.owed(seat)
    buttons = [("Fold", "fold", None), (f"Call {owed}" if owed else "Check", "call", None)]
    if raises := game.raises(seat):
        question = f"How many chips, beyond the {owed} to call?" if owed else "How many chips?"
        amount = Ask("chips", question, minimum=raises[0], maximum=raises[-1])
        buttons.append(("Bet" if game.board and not owed else "Raise", "raise_by", [amount]))
    shapes = []
    for place, (words, name, ask) in enumerate(buttons):
        x, click = 0.2 + 3 * place, Action(name, {})
        shapes.append(Rect(x, y, 2.8, 1, fill="paper", action=click, ask=ask, label=words))
        shapes.append(Text(x + 1.4, y + 0.5, words, 0.45))
    return shapes
