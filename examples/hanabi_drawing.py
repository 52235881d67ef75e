"""The picture of hanabi.py. `game` is what one seat may see of it."""

from gameserver import Action, Drawing, Rect, Text, player_name

INK = "#15171c"
PAINTS = {
    "red": "#f0777b",
    "yellow": "#f7ce36",
    "green": "#58c48d",
    "blue": "#74a4ff",
    "white": "#f8f8f4",
}


def draw(game, seat: int | None) -> Drawing:
    height = 5 + 2 * len(game.hands)
    shapes = [Rect(0, 0, 10, height, fill="board"), Text(5, 0.55, status(game), 0.45, 9.6)]
    if game.last_move:
        mover, words = game.last_move
        shapes.append(Text(5, 3.95, f"{player_name(mover)} {words}", 0.42, 9.6, fill="accent"))
    shapes += [Text(1.2, 2, "Fireworks", 0.4), Text(1.2, 3.2, "Discarded", 0.35, fill="muted")]
    for place, (colour, number) in enumerate(game.fireworks.items()):
        x = 2.5 + 1.5 * place
        lost = sorted(card.number for card in game.discards if card.colour == colour)
        shapes += draw_card(colour, number, x, 1.2, label=f"{colour} firework at {number}")
        shapes.append(Text(x + 0.6, 3.2, " ".join(map(str, lost)), 0.35, max_width=1.4))
    for holder, hand in enumerate(game.hands):
        y, name = 4.6 + 2 * holder, player_name(holder)
        shapes += [Rect(0, y, 0.12, 1.5, fill=holder), Text(1.25, y + 0.75, name, 0.4, 2)]
        for place, card in enumerate(hand):
            x = 2.5 + 1.5 * place
            known = f"{card.colour or 'unknown colour'}, {card.number or 'unknown number'}"
            choices = choices_for(game, seat, holder, place)
            buttons = [
                shape
                for number, (words, click) in enumerate(choices.items())
                for shape in draw_button(words, click, min(x - 1.5, 5.7) + 2.15 * number, y + 1.55)
            ]
            label = f"{name}, card {place + 1}: {known}"
            shapes += draw_card(card.colour, card.number, x, y, label=label, then=buttons or None)
            shapes.append(Text(x + 0.6, y + 1.7, " ".join(map(str, card.told)), 0.3, fill="muted"))
    return Drawing(10, height, shapes)


def status(game) -> str:
    score = sum(game.fireworks.values())
    if score == 25:
        return "A perfect 25"
    if game.lives == 0 or game.turns_left == 0:
        return f"{'The cards ran out' if game.lives else 'No life is left'}, at {score} of 25"
    deck = f"Deck: {len(game.deck)}" if game.deck else f"Last round: {game.turns_left} to play"
    return f"Hints: {game.hints}  ·  Lives: {game.lives}  ·  {deck}"


def choices_for(game, seat: int | None, holder: int, place: int) -> dict[str, Action]:
    if seat == holder:
        names = ("play", "discard") if game.may_discard() else ("play",)
        return {name.title(): Action(name, {"place": place}) for name in names}
    card = game.hands[holder][place]
    facts = (card.colour, card.number) if seat is not None and game.hints else ()
    return {f"Hint {fact}": Action("hint", {"to": holder, "about": fact}) for fact in facts}


def draw_card(colour: str | None, number: int | None, x: float, y: float, **keywords) -> list:
    paint = PAINTS.get(colour, "#9aa1b3")
    return [
        Rect(x, y, 1.2, 1.5, fill=paint, stroke="muted", line_width=0.02, **keywords),
        Text(x + 0.6, y + 0.65, "?" if number is None else str(number), 0.8, fill=INK),
        Text(x + 0.6, y + 1.27, colour or "", 0.28, fill=INK),
    ]


def draw_button(words: str, click: Action, x: float, y: float) -> list:
    return [
        Rect(x, y, 2.05, 0.8, fill="paper", stroke="accent", action=click, label=words),
        Text(x + 1.025, y + 0.4, words, 0.36, max_width=1.9),
    ]
