"""The first files of a new game."""

import keyword
from importlib.metadata import entry_points
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template

from gameserver.framework.rules.declaration import GAME_NAME
from gameserver.framework.settings import ConfigError

_IMPORTED = {"Annotated", "Field", "Game", "Grid", "IllegalMove", "Match", "Turn"}
_TEMPLATES = files(__package__) / "templates"
_WEB = "gameserver.toml", "site/index.html", "site/style.css", "site/game.js", "site/login.js"
_CONTAINER = "Dockerfile", ".dockerignore", "compose.yaml", "container.toml"


def write_game(name: str, folder: Path, web: bool = False) -> tuple[Path, Path]:
    """Write every file, or none if one of them exists. Gives the rule module and its test."""
    module = _module_name(name)
    title = module.title().replace("_", "")
    if title in _IMPORTED or keyword.iskeyword(title):
        title += "Game"
    rules, test = folder / f"{module}.py", folder / f"test_{module}.py"
    templates = {rules: "game.txt", test: "game_test.txt"}
    if web:
        templates |= {folder / each: each for each in _WEB}
        templates |= {folder / each: f"container/{each.lstrip('.')}" for each in _CONTAINER}
    for path in (*templates, *[folder / "site"] * web):
        if path.exists() or path.is_symlink():
            raise ConfigError(f"{path} exists already, so nothing was written.")
    for path, template in templates.items():
        text = Template((_TEMPLATES / template).read_text("utf-8"))
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text.safe_substitute(name=name, module=module, title=title))
    return rules, test


def _module_name(name: str) -> str:
    if not GAME_NAME.fullmatch(name):
        raise ConfigError(
            "A game's name is a lower-case letter, then up to 63 more, digits, - or _, as in go9."
        )
    if name in entry_points(group="gameserver.games").names:
        raise ConfigError(f"A game called {name} is installed already. Pick another name.")
    module = name.replace("-", "_")
    # The test must be able to import it, and must not get it in place of something else.
    return f"{module}_game" if keyword.iskeyword(module) or _is_installed(module) else module


def _is_installed(module: str) -> bool:
    spec = find_spec(module)
    return spec is not None and spec.origin != str(Path(f"{module}.py").absolute())
