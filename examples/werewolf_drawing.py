"""The picture of werewolf.py. `game` is what one seat may see of it."""

from gameserver import Circle, Drawing, Rect, Text, player_name

VERBS = {"vote": "Vote against", "attack": "Attack", "look": "Look at"}
TASKS = {"vote": "Talk, and vote.", "attack": "Choose a victim.", "look": "Look at a player."}


def draw(game, seat: int | None) -> Drawing:
    actions = game.legal_actions(seat) if seat in game.alive else []
    clicks = {each.args["target"]: each for each in actions}
    seats = sorted({*game.alive, *game.roles})
    height = 2.4 + 2.1 * ((len(seats) + 2) // 3)
    task = TASKS[actions[0].name] if actions else ""
    news = "" if game.last_out is None else f"{player_name(game.last_out)} is out."
    me = "" if seat is None else f"You are {'a' if seat in game.alive else 'out, as a'} "
    me += f"{game.roles[seat]}." if me else ""
    shapes = [
        Rect(0, 0, 9.2, height, fill="board"),
        Rect(0, 0, 9.2, 1.2, fill="#1d2550" if game.phase == "night" else "#8a5a00"),
        Text(4.6, 0.6, f"It is {game.phase}. {task}", 0.55, fill="#ffffff"),
        Text(4.6, 1.8, f"{me} {news}", 0.42, max_width=8.8),
    ]
    for other in seats:
        x, y = 0.2 + 3 * (other % 3), 2.4 + 2.1 * (other // 3)
        click, is_alive = clicks.get(other), other in game.alive
        label = f"{VERBS[click.name]} {player_name(other)}" if click else None
        edge = "accent" if game.votes.get(seat) == other else None
        fill, ink = ("paper", "ink") if is_alive else ("board", "muted")
        voters = [by for by, target in game.votes.items() if target == other]
        role = game.roles.get(other, "?") + ("" if is_alive else ", out")
        shapes += [
            Rect(
                x, y, 2.8, 1.9, fill=fill, stroke=edge, line_width=0.08, action=click, label=label
            ),
            Rect(x, y, 2.8, 0.12, fill=other),
            Text(x + 1.4, y + 0.55, player_name(other), 0.45, max_width=2.5, fill=ink),
            Text(x + 1.4, y + 1.1, role, 0.38, fill="muted"),
        ]
        for place, by in enumerate(voters):
            at = x + 1.4 + 0.24 * (place - (len(voters) - 1) / 2)
            words = f"{player_name(by)} has chosen {player_name(other)}"
            shapes.append(Circle(at, y + 1.6, 0.14, fill=by, stroke="paper", label=words))
    return Drawing(9.2, height, shapes)
