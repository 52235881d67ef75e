"""The `gameserver` command: every tool but the daemon itself."""

import importlib
import pkgutil
from typing import Any

import click

from gameserver.framework.text import escape_what_stdout_lacks
from gameserver.tools.cli import commands
from gameserver.tools.cli.errors import one_line_errors


class Tools(click.Group):
    """Imports only the subcommand that runs, which keeps a bot quick to start."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{commands.__name__}.{cmd_name}")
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
