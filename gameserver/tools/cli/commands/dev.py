"""`gameserver dev`: a page to try the rules on, which follows each save."""

import signal
import sys
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from gameserver.framework.settings import ConfigError
from gameserver.framework.text import printable
from gameserver.server.web import loopback
from gameserver.tools.dev.daemon import ThrowAwayDaemon
from gameserver.tools.dev.server import Page
from gameserver.tools.dev.steps import Setup
from gameserver.tools.dev.workbench import Workbench

_POLL_TIME = 0.1
_PORT = click.IntRange(0, 65535)


@click.command(context_settings={"show_default": True})
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--players", type=int, help="For the first match.  [default: the fewest]")
@click.option("--seed", default=0, help="For the first match.")
@click.option(
    "--site",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Your front end.  [default: the folder site beside FILE]",
)
@click.option("--port", type=_PORT, default=8400, help="The daemon's.")
@click.option("--page-port", type=_PORT, default=8399, help="The page's.")
def dev(
    file: Path, players: int | None, seed: int, site: Path | None, port: int, page_port: int
) -> None:
    """Play every seat of the game in FILE on one page. Each save replays the moves so far.

    A daemon runs beside it, for your own front end and bots. Nothing is kept when you stop it.
    """
    file = file.resolve()
    if site is None and (file.parent / "site").is_dir():
        site = file.parent / "site"
    for ending in signal.SIGTERM, signal.SIGHUP:
        signal.signal(ending, lambda *_: sys.exit(0))
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="gameserver-dev-")))
        daemon = ThrowAwayDaemon(folder, file, site and site.absolute(), port, _say)
        stack.callback(daemon.stop)
        workbench = Workbench(file, Setup(players=players, seed=seed))
        stack.callback(workbench.close)
        page = Page(workbench, daemon.url)
        try:
            server = stack.enter_context(loopback.server(page.respond, page_port))
        except OSError as error:
            why = f"Port {page_port}: {error.strerror}. Give another as --page-port."
            raise ConfigError(why) from None
        _reload(workbench, daemon)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        _say(f"Every seat is at http://127.0.0.1:{server.server_port}")
        _say(f"{'Your site' if site else 'The daemon'} is at {daemon.url}")
        _say(f"Save {file.name} to reload it. Ctrl-C stops.")
        while True:
            time.sleep(_POLL_TIME)
            if workbench.is_stale():
                time.sleep(_POLL_TIME / 2)  # an editor may save in several writes
                _reload(workbench, daemon)


def _reload(workbench: Workbench, daemon: ThrowAwayDaemon) -> None:
    """While the rules cannot be loaded, the daemon goes on with the last that could."""
    workbench.reload()
    _say(workbench.problem or f"Loaded {workbench.file.name}.")
    if workbench.is_loaded:
        daemon.restart()


def _say(line: str) -> None:
    click.echo(printable(line.replace("\t", "  ")))
