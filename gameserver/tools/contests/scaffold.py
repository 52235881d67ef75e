"""`gameserver new bot`: a folder with a bot that plays at once."""

import re
import shlex
from importlib.resources import files
from pathlib import Path

import click

from gameserver.framework.text import printable

_TEMPLATES = files("gameserver.tools.contests") / "templates"
_NAME = re.compile(r"\w[\w.-]{0,63}")
_C_GAMES = ("paper_soccer", "gomoku")


@click.command()
@click.argument("name")
@click.option(
    "--language", type=click.Choice(["c", "python"], case_sensitive=False), default="python"
)
@click.option("--game", default="paper_soccer", show_default=True, help="The game that it plays.")
def bot(name: str, language: str, game: str) -> None:
    """Write a bot into the new folder NAME, in Python unless --language says otherwise."""
    folder = Path(name)
    for word in (folder.name, game):
        if not _NAME.fullmatch(word):
            raise click.ClickException(
                f"{word[:80]!r} cannot be a name: use up to 64 letters, digits, _, . and -."
            )
    sources = _c_sources(game) if language == "c" else {"bot.py": "bots/bot.py"}
    if folder.exists():
        raise click.ClickException(f"{printable(name)} exists already.")
    for target, source in sources.items():
        text = (_TEMPLATES / source).read_text("utf-8")
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        (folder / target).write_text(
            text.replace("@NAME@", folder.name).replace("@GAME@", game), "utf-8"
        )
    place = shlex.quote(str(folder))
    command = f"{place}/bot" if language == "c" else f"python3 {place}/bot.py"
    click.echo(f"Wrote {place}/{next(iter(sources))}. Its function `choose` picks the moves.")
    if language == "c":
        click.echo(f"Build it:              make -C {place}")
    click.echo(f"Play on a daemon:      {command} 127.0.0.1 8402")
    click.echo(f'Enter a tournament:    command = "{command} {{host}} {{port}}"')


def _c_sources(game: str) -> dict[str, str]:
    """Each file's place in the new folder, and among the templates."""
    if game not in _C_GAMES:
        raise click.ClickException(
            f"The C bots are for {' and '.join(_C_GAMES)}. Start from one: its library plays any."
        )
    library = [each.name for each in (_TEMPLATES / "library").iterdir()]
    return {
        "bot.c": f"bots/{game}.c",
        "Makefile": "bots/Makefile",
        **{f"lib/{name}": f"library/{name}" for name in library},
    }
