"""The `gameserver` command: every tool but the daemon itself."""

import importlib
import pkgutil
from typing import Any

import click

from gameserver.framework.text import escape_what_stdout_lacks
from gameserver.tools.cli import commands
from gameserver.tools.cli.errors import one_line_errors

_UNIX_MODULES = "fcntl", "grp", "pwd", "resource", "termios"
_NEEDS_UNIX = "This needs Linux or macOS. On Windows, use WSL."


def _needing_unix(name: str) -> click.Command:
    @click.command(name, short_help=_NEEDS_UNIX, context_settings={"ignore_unknown_options": True})
    @click.argument("arguments", nargs=-1)
    def refuse(arguments: tuple[str, ...]) -> None:
        raise click.ClickException(_NEEDS_UNIX)

    return refuse


class Tools(click.Group):
    """Imports only the subcommand that runs, which keeps a bot quick to start."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        try:
            module = importlib.import_module(f"{commands.__name__}.{cmd_name}")
        except ModuleNotFoundError as error:
            if error.name not in _UNIX_MODULES:
                raise
            return _needing_unix(cmd_name)
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        escape_what_stdout_lacks()
        with one_line_errors():
            return super().invoke(ctx)


@click.group(cls=Tools)
@click.version_option(package_name="gameserver-framework")
def main() -> None:
    """Tools for gameserver. The daemon itself is `twistd -n --pidfile= gameserver`."""
