"""`gameserver new bot`: a folder with a bot that plays at once."""

import re
import shlex
from importlib.resources import files
from pathlib import Path

import click

from gameserver.framework.loading import declare, installed
from gameserver.framework.text import printable
from gameserver.framework.wire.protocol import why_not_a_duel

_TEMPLATES = files("gameserver.tools.contests") / "templates"
_NAME = re.compile(r"\w[\w.-]{0,63}")
_C_GAMES = ("paper_soccer", "gomoku")
_STARTERS = {  # for a language and a protocol: the bot's file, its template and its command
    ("c", "xmlbot"): ("bot.c", "bots/{}.c", "{}/bot"),
    ("python", "xmlbot"): ("bot.py", "bots/bot.py", "python3 {}/bot.py"),
    ("python", "stdio"): ("bot.py", "bots/stdio.py.txt", "python3 {}/bot.py"),
    ("javascript", "stdio"): ("bot.mjs", "bots/stdio.js.txt", "node {}/bot.mjs"),
}


@click.command()
@click.argument("name")
@click.option(
    "--language",
    type=click.Choice(["c", "javascript", "python"], case_sensitive=False),
    default="python",
)
@click.option("--game", default="paper_soccer", show_default=True, help="The game that it plays.")
@click.option(
    "--protocol",
    type=click.Choice(["stdio", "xmlbot"]),
    help="A stdio bot needs no library, and plays any game.  [default: xmlbot where it can]",
)
def bot(name: str, language: str, game: str, protocol: str | None) -> None:
    """Write a bot into the new folder NAME, in Python unless --language says otherwise."""
    folder = Path(name)
    for word in (folder.name, game):
        if not _NAME.fullmatch(word):
            raise click.ClickException(
                f"{word[:80]!r} cannot be a name: use up to 64 letters, digits, _, . and -."
            )
    protocol = protocol or _usual_protocol(language, game)
    if (language, protocol) not in _STARTERS:
        raise click.ClickException(f"There is no {protocol} bot in {language} to start from.")
    main, template, launch = _STARTERS[language, protocol]
    sources = {main: template.format(game)} | (_c_library(game) if language == "c" else {})
    if folder.exists():
        raise click.ClickException(f"{printable(name)} exists already.")
    for target, source in sources.items():
        text = (_TEMPLATES / source).read_text("utf-8")
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        (folder / target).write_text(
            text.replace("@NAME@", folder.name).replace("@GAME@", game), "utf-8"
        )
    place = shlex.quote(str(folder))
    command = launch.format(place)
    click.echo(f"Wrote {place}/{main}. Its function `choose` picks the moves.")
    if language == "c":
        click.echo(f"Build it:              make -C {place}")
    if protocol == "stdio":
        grade = f"gameserver conform stdio --run {shlex.quote(command)} -o game={game}"
        click.echo(f"Test it:               {grade}")
        click.echo(f'Enter a tournament:    command = "{command}"')
    else:
        click.echo(f"Play on a daemon:      {command} 127.0.0.1 8402")
        click.echo(f'Enter a tournament:    command = "{command} {{host}} {{port}}"')
        click.echo("It speaks xmlbot. For a bot that can play any game, add --protocol stdio.")


def _usual_protocol(language: str, game: str) -> str:
    games = (declare(each) for _, each in installed("gameserver.games"))
    rules = next((each for each in games if each.name == game), None)
    is_beyond_xmlbot = language == "python" and rules is not None and why_not_a_duel(rules)
    return "stdio" if language == "javascript" or is_beyond_xmlbot else "xmlbot"


def _c_library(game: str) -> dict[str, str]:
    """Each file's place in the new folder, and among the templates."""
    if game not in _C_GAMES:
        raise click.ClickException(
            f"The C bots are for {' and '.join(_C_GAMES)}. Start from one: its library plays any."
        )
    library = (each.name for each in (_TEMPLATES / "library").iterdir())
    return {"Makefile": "bots/Makefile"} | {f"lib/{name}": f"library/{name}" for name in library}
