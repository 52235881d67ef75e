"""The picture of werewolf.py. `game` is what one seat may see of it."""

from gameserver import Circle, Drawing, Rect, Text, player_name

VERBS = {"vote": "Vote against", "attack": "Attack", "look": "Look at"}
TASKS = {"vote": "Talk, and vote.", "attack": "Choose a victim.", "look": "Look at a player."}
BANNERS = {
    "night": ("It is night", "#1d2550"),
    "day": ("It is day", "#8a5a00"),
    "wolves": ("The wolves win", "#8c1c24"),
    "village": ("The village wins", "#17573a"),
}
WHITE = "#ffffff"


def draw(game, seat: int | None) -> Drawing:
    actions = game.legal_actions(seat) if seat in game.alive and not game.winners else []
    clicks = {each.args["target"]: each for each in actions}
    seats = sorted({*game.alive, *game.roles})
    columns = 4 if seat is None and len(seats) > 6 else 3  # A shared screen is wide.
    width, height = 0.2 + 3 * columns, 2.9 + 2.3 * ((len(seats) - 1) // columns + 1)
    headline, colour = BANNERS[game.winners or game.phase]
    shapes = [
        Rect(0, 0, width, height, fill="board"),
        Rect(0, 0, width, 1.9, fill=colour),
        Text(width / 2, 0.65, headline, 0.8, fill=WHITE),
        Text(width / 2, 1.42, advice(game, seat, actions), 0.42, width - 0.4, fill=WHITE),
        Text(width / 2, 2.4, game.news, 0.42, width - 0.4),
    ]
    for other in seats:
        row, column = divmod(other, columns)
        in_row = min(columns, len(seats) - row * columns)
        x = width / 2 + 0.1 + 3 * (column - in_row / 2)
        shapes += draw_player(game, seat, other, x, 2.9 + 2.3 * row, clicks.get(other))
    return Drawing(width, height, shapes)


def advice(game, seat: int | None, actions: list) -> str:
    if game.winners:
        wolves = [player_name(each) for each in game.roles if game.is_wolf(each)]
        return f"The {'wolves were' if wolves[1:] else 'wolf was'} {' and '.join(wolves)}."
    if seat is not None:
        task = TASKS[actions[0].name] if actions else "Wait for the day."
        role = game.roles[seat]
        return f"You are a {role}. {task}" if seat in game.alive else f"You are out, as a {role}."
    if game.phase == "day":
        return f"Talk, and vote. {len(game.votes)} of {len(game.alive)} have voted."
    return "The village sleeps, and the wolves choose a victim."


def draw_player(game, seat: int | None, other: int, x: float, y: float, click) -> list:
    name, fate = player_name(other), "" if other in game.alive else game.fates.get(other, "out")
    label = f"{VERBS[click.name]} {name}" if click else None
    is_marked = game.votes.get(seat) == other or game.team_of(other) == game.winners
    edge, line_width = ("accent", 0.08) if is_marked else ("muted", 0.015)
    fill, ink = ("board", "muted") if fate else ("paper", "ink")
    shapes = [
        Rect(
            x, y, 2.8, 2.1, fill=fill, stroke=edge, line_width=line_width, action=click, label=label
        ),
        Rect(x, y, 2.8, 0.12, fill=other),
        Text(x + 1.4, y + 0.6, name, 0.5, max_width=2.5, fill=ink),
        Text(x + 1.4, y + 1.2, game.roles.get(other, "?"), 0.42, fill=ink),
        Text(x + 1.4, y + 1.72, fate, 0.36, fill="accent" if other == game.last_out else "muted"),
    ]
    voters = [by for by, target in game.votes.items() if target == other]
    for place, by in enumerate(voters):
        at = x + 1.4 + min(0.4, 2.4 / len(voters)) * (place - (len(voters) - 1) / 2)
        words = f"{player_name(by)} has chosen {name}"
        shapes.append(Circle(at, y + 1.75, 0.18, fill=by, stroke="paper", label=words))
    return shapes
