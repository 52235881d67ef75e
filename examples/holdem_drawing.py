"""The picture of holdem.py. `game` is what one seat may see of it."""

from gameserver import Action, Ask, Circle, Drawing, Rect, TableView, Text, player_name

SUITS = {"c": ("♣", "clubs"), "d": ("♦", "diamonds"), "h": ("♥", "hearts"), "s": ("♠", "spades")}
FELT, PLACE, CHALK, GOLD = "#17573a", "#0f3f2a", "#ffffff", "#ffd75e"


def spell(cards: list[str]) -> str:
    return " ".join(card[0].replace("T", "10") + SUITS[card[1]][0] for card in cards)


def draw(game, seat: int | None, table: TableView) -> Drawing:
    bottom = 2.9 + 3.3 * ((len(game.players) + 2) // 3)
    height = bottom if seat is None else bottom + 1.3
    shapes = [
        Rect(0, 0, 9.2, height, fill=FELT),
        Text(4.6, 0.55, status(game), 0.45, 8.8, fill=CHALK),
    ]
    shapes += [Rect(1.7 + 1.2 * place, 1.1, 1, 1.4, fill=PLACE) for place in range(5)]
    for place, card in enumerate(game.board):
        shapes += draw_card(card, 1.7 + 1.2 * place, 1.1)
    for other in range(len(game.players)):
        in_row = min(3, len(game.players) - other // 3 * 3)
        x = 4.7 + 3 * (other % 3 - in_row / 2)
        shapes += draw_player(game, other, x, 2.9 + 3.3 * (other // 3), table)
    if seat in table.on_turn:
        shapes += draw_buttons(game, seat, bottom)
    return Drawing(9.2, height, shapes)


def status(game) -> str:
    winners = {player_name(seat): it for seat, it in enumerate(game.players) if it.won}
    if len(winners) == 1:
        [(name, it)] = winners.items()
        return f"{name} wins {it.won}" + (f" with {it.hand}" if it.hand else "")
    pot = sum(each.paid for each in game.players)
    return f"{' and '.join(winners)} share {pot}" if winners else f"Pot {pot}"


def draw_player(game, seat: int, x: float, y: float, table: TableView) -> list:
    it, is_out = game.players[seat], seat not in table.playing
    news = "is out" if is_out else f"wins {it.won}" if it.won else "" if it.hand else it.said
    chips = it.stack - it.paid + it.won
    edge = GOLD if seat in table.on_turn or it.won else None
    shapes = [
        Rect(x, y, 2.8, 3.1, fill=PLACE, stroke=edge),
        Text(x + 1.4, y + 0.35, f"{player_name(seat)}: {chips}", 0.38, 2.6, fill=CHALK),
        Text(x + 1.4, y + 2.4, it.hand, 0.36, 2.6, fill=CHALK),
        Text(x + 1.4, y + (2.82 if it.hand else 2.6), news, 0.36, 2.6, fill=GOLD),
    ]
    for place, card in enumerate(it.cards):
        shapes += draw_card(card, x + 0.35 + 1.1 * place, y + 0.7)
    if seat == game.button:
        shapes.append(Circle(x + 0.1, y + 1.4, 0.24, fill=GOLD, label="The dealer's button"))
        shapes.append(Text(x + 0.1, y + 1.4, "D", 0.3, fill=PLACE))
    return shapes


def draw_card(card: str, x: float, y: float) -> list:
    if card == "?":
        return [Rect(x, y, 1, 1.4, fill="#3b4fa8", stroke=CHALK)]
    rank, suit = card[0].replace("T", "10"), SUITS[card[1]][1]
    ink = "#c62828" if card[1] in "dh" else "#212121"
    return [
        Rect(x, y, 1, 1.4, fill=CHALK, label=f"{rank} of {suit}"),
        Text(x + 0.5, y + 0.7, spell([card]), 0.5, 0.9, fill=ink),
    ]


def draw_buttons(game, seat: int, y: float) -> list:
    """Each has a place of its own, so that no button takes the place of another."""
    me, owed, raises = game.players[seat], game.owed(seat), game.raises(seat)
    buttons = {0: ("Fold", Action("fold", {}), None)}
    if me.paid + owed == me.stack:
        buttons[3] = f"All in {owed}", Action("call", {}), None
    else:
        buttons[1] = f"Call {owed}" if owed else "Check", Action("call", {}), None
    if len(raises) > 1:
        question = f"How many chips, beyond the {owed} to call?" if owed else "How many chips?"
        amount = Ask("chips", question, minimum=raises[0], maximum=raises[-1])
        buttons[2] = "Bet" if game.board and not owed else "Raise", Action("raise_by", {}), [amount]
    if raises:
        buttons[3] = f"All in {owed + raises[-1]}", Action("raise_by", {"chips": raises[-1]}), None
    shapes = []
    for place, (words, click, ask) in buttons.items():
        x = 0.2 + 2.25 * place
        shapes.append(Rect(x, y, 2.05, 1.1, fill="paper", action=click, ask=ask, label=words))
        shapes.append(Text(x + 1.025, y + 0.55, words, 0.42, 1.9))
    return shapes
