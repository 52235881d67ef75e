"""The picture of harbour.py. `game` is what one seat may see of it."""

from collections import Counter
from textwrap import wrap

from gameserver import Action, Drawing, Rect, TableView, Text, player_name

INK, WIDTH = "#15171c", 10.2
PAINTS = {
    "fish": "#cfe8f7",
    "spice": "#f7d58b",
    "dog": "#cdebc5",
    "pirate": "#f5b5b0",
    "parrot": "#e3cdf5",
    "trader": "#f6efc0",
    "storm": "#c9cfe0",
    "tower": "#f8f8f4",
}


def draw(game, seat: int | None, table: TableView, faces: dict, rounds: int) -> Drawing:
    offers = offers_to(game, seat, table)
    now = min(rounds, 1 + min((game.players[it].turns for it in table.playing), default=rounds))
    shapes = [Text(WIDTH / 2, 0.4, f"The market  ·  Round {now} of {rounds}", 0.4)]
    for place, (card, left) in enumerate(game.market.items()):
        x, y = 0.2 + 2.5 * (place % 4), 0.8 + 2.4 * (place // 4)
        shapes += draw_pile(card, faces[card], left, x, y, offers.pop(("buy", card), None))
    y = 5.7
    for other in table.playing:
        shapes += draw_player(game.players[other], other, y, other in table.on_turn)
        y += 1
    if seat in table.playing:
        me, verb = game.players[seat], "answer" if table.question else "play"
        words = table.question.text if table.question else f"Your hand  ·  You own {me.points()} ★"
        shapes.append(Text(WIDTH / 2, y + 0.35, words, 0.42, WIDTH - 0.4))
        for place, (card, count) in enumerate(sorted(Counter(me.hand).items())):
            x, click = 0.2 + 1.24 * place, offers.pop((verb, card), None)
            shapes += draw_held(card, faces[card], count, x, y + 0.8, click)
        for place, ((name, value), click) in enumerate(offers.items()):  # those with no card
            words = "End turn" if name == "end_turn" else value.capitalize()
            shapes += draw_button(words, click, 0.2 + 2.5 * place, y + 2.5)
        y += 3.5
    return Drawing(WIDTH, y, [Rect(0, 0, WIDTH, y, fill="board"), *shapes])


def offers_to(game, seat: int | None, table: TableView) -> dict[tuple, Action]:
    """What the seat can do now, by the action's name and its argument."""
    if table.question:
        return {("answer", it): Action("answer", {"value": it}) for it in table.question.choices}
    actions = game.legal_actions(seat) if seat in table.on_turn else []
    return {(each.name, each.args.get("card")): each for each in actions}


def draw_pile(card: str, face, left: int, x: float, y: float, click: Action | None) -> list:
    label = f"{'Buy ' if click else ''}{card} for {face.cost}: {face.text}"
    shapes = [
        draw_card(card, x, y, 2.3, 2.25, click, label),
        Text(x + 1.15, y + 0.3, f"{card.title()} {'★' * face.points}", 0.36, 2.1, fill=INK),
        Text(x + 1.15, y + 2, f"Costs {face.cost}  ·  {left} left", 0.26, 2.1, fill=INK),
    ]
    for row, line in enumerate(wrap(face.text, 18)):
        shapes.append(Text(x + 1.15, y + 0.72 + 0.29 * row, line, 0.25, 2.15, fill=INK))
    return shapes


def draw_held(card: str, face, count: int, x: float, y: float, click: Action | None) -> list:
    verb = {"play": "Play ", "answer": "Choose "}[click.name] if click else ""
    return [
        draw_card(card, x, y, 1.12, 1.5, click, f"{verb}{card}: {face.text}"),
        Text(x + 0.56, y + 0.5, card.title(), 0.32, 1, fill=INK),
        Text(x + 0.56, y + 1.05, f"x{count}", 0.4, fill=INK),
    ]


def draw_card(
    card: str, x: float, y: float, width: float, height: float, click: Action | None, label: str
) -> Rect:
    edge = {"stroke": "accent", "line_width": 0.08} if click else {"stroke": "muted"}
    return Rect(x, y, width, height, fill=PAINTS[card], action=click, label=label, **edge)


def draw_player(player, seat: int, y: float, is_on_turn: bool) -> list:
    piles = f"hand {len(player.hand)}, deck {len(player.deck)}, discards {len(player.discards)}"
    played = f"Coins: {player.coins}  ·  Played: {', '.join(player.played) or 'nothing'}"
    return [
        Rect(0.2, y, WIDTH - 0.4, 0.9, fill="paper", stroke="accent" if is_on_turn else None),
        Rect(0.2, y, 0.12, 0.9, fill=seat),
        Text(WIDTH / 2, y + 0.26, f"{player_name(seat)}: {piles}", 0.32, WIDTH - 1),
        Text(WIDTH / 2, y + 0.66, played, 0.32, WIDTH - 1),
    ]


def draw_button(words: str, click: Action, x: float, y: float) -> list:
    return [
        Rect(x, y, 2.3, 0.8, fill="paper", stroke="accent", action=click, label=words),
        Text(x + 1.15, y + 0.4, words, 0.36, 2.15),
    ]
