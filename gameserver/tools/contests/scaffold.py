"""`gameserver new bot`: a folder with a bot that plays at once."""

import json
import re
import shlex
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import click

from gameserver.framework.loading import declare, installed
from gameserver.framework.text import printable
from gameserver.framework.wire.protocol import why_not_a_duel

OWN_FILE = "bot.toml"
"""What a tournament reads in a bot's folder."""

_TEMPLATES = files("gameserver.tools.contests") / "templates"
_NAME = re.compile(r"\w[\w.-]{0,63}")
_C_GAMES = ("paper_soccer", "gomoku")


@dataclass(frozen=True)
class _Starter:
    templates: dict[str, str]
    """By the names of the files that are made of them. The first has the function `choose`."""
    command: str
    """With {0} for the path that leads to its folder."""
    build: str = ""


_STARTERS = {
    ("c", "xmlbot"): _Starter({"bot.c": "bots/{}.c"}, "{0}bot", "make"),
    ("python", "xmlbot"): _Starter({"bot.py": "bots/bot.py"}, "python3 {0}bot.py"),
    ("python", "stdio"): _Starter({"bot.py": "bots/stdio.py.txt"}, "python3 {0}bot.py"),
    ("javascript", "stdio"): _Starter({"bot.mjs": "bots/stdio.js.txt"}, "node {0}bot.mjs"),
    ("java", "stdio"): _Starter(
        {"Bot.java": "bots/Bot.java", "Json.java": "bots/Json.java"},
        "java -cp {0}classes Bot",
        "javac -encoding UTF-8 -d classes Bot.java",
    ),
}


@click.command()
@click.argument("name")
@click.option(
    "--language",
    type=click.Choice(sorted({language for language, _ in _STARTERS}), case_sensitive=False),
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
    starter = _STARTERS[language, protocol]
    sources = {name: template.format(game) for name, template in starter.templates.items()}
    sources |= _c_library(game) if language == "c" else {}
    if folder.exists():
        raise click.ClickException(f"{printable(name)} exists already.")
    for target, source in sources.items():
        text = (_TEMPLATES / source).read_text("utf-8")
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        (folder / target).write_text(
            text.replace("@NAME@", folder.name).replace("@GAME@", game), "utf-8"
        )
    (folder / OWN_FILE).write_text(_own_file(starter, protocol), "utf-8")
    place = shlex.quote(str(folder))
    command = starter.command.format(f"{place}/")
    click.echo(f"Wrote {place}/{next(iter(sources))}. Its function `choose` picks the moves.")
    if starter.build:
        click.echo(f"Build it:              (cd {place} && {starter.build})")
    if protocol == "stdio":
        grade = f"gameserver conform stdio --run {shlex.quote(command)} -o game={game}"
        click.echo(f"Test it:               {grade}")
    else:
        click.echo(f"Play on a daemon:      {command} 127.0.0.1 8402")
    click.echo(f"Enter a tournament:    folder = {json.dumps(str(folder), ensure_ascii=False)}")
    if protocol == "xmlbot":
        click.echo("It speaks xmlbot. For a bot that can play any game, add --protocol stdio.")


def _own_file(starter: _Starter, protocol: str) -> str:
    command = starter.command.format("./") + " {host} {port}" * (protocol == "xmlbot")
    build = f'build = "{starter.build}"\n' if starter.build else ""
    return f'# What a tournament runs in this folder.\n{build}command = "{command}"\n'


def _usual_protocol(language: str, game: str) -> str:
    games = (declare(each) for _, each in installed("gameserver.games"))
    rules = next((each for each in games if each.name == game), None)
    is_beyond_xmlbot = language == "python" and rules is not None and why_not_a_duel(rules)
    return "stdio" if (language, "xmlbot") not in _STARTERS or is_beyond_xmlbot else "xmlbot"


def _c_library(game: str) -> dict[str, str]:
    """Each file's place in the new folder, and among the templates."""
    if game not in _C_GAMES:
        raise click.ClickException(
            f"The C bots are for {' and '.join(_C_GAMES)}. Start from one: its library plays any."
        )
    library = (each.name for each in (_TEMPLATES / "library").iterdir())
    return {"Makefile": "bots/Makefile"} | {f"lib/{name}": f"library/{name}" for name in library}
