"""The command line of `twistd gameserver`."""

import os
import sys
from pathlib import Path

from twisted.python import usage

from gameserver import compiled
from gameserver.framework.config import Plan, make_plan
from gameserver.framework.settings import ConfigError
from gameserver.framework.text import escape_what_stdout_lacks, printable
from gameserver.server.daemon.logs import json_lines
from gameserver.server.daemon.on_postgres import PostgresDaemon
from gameserver.server.daemon.service import Daemon, the_reactor


class Options(usage.Options):
    synopsis = "[--config FILE] [--data DIR] [--host ADDRESS] [--game FILE]..."
    longdesc = "Host games over every installed protocol."
    optParameters = [
        ["config", None, None, "A TOML configuration file.", Path],
        ["data", None, None, "The data folder (default: ./gameserver-data).", Path],
        ["host", None, None, "Where listeners without an endpoint listen (default: 127.0.0.1)."],
    ]

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self["games"] = []

    def opt_game(self, file: str) -> None:
        """A rule module to host, beside the installed games. May be repeated."""
        self["games"].append(Path(file))


def makeService(options: Options) -> Daemon:
    """All that can fail is done here, before twistd forks and the terminal is out of reach."""
    the_reactor()  # before a plugin can set a timer by the wall clock
    try:
        is_log_json = _check_json_log(options.parent)
        plan = make_plan(options["config"], options["data"], options["host"], options["games"])
        daemon = PostgresDaemon(plan) if plan.file.database else Daemon(plan)
        daemon.prepare()
        warnings = daemon.warnings()
    except ConfigError as error:
        sys.exit(f"gameserver: {printable(str(error))}")
    _hand_data_to_user(plan.data, options.parent)
    out = sys.stderr if is_log_json else sys.stdout
    if options["host"] and plan.file.listen and all(each.endpoint for each in plan.file.listen):
        print("gameserver: --host changes nothing, since every listener has an endpoint.", file=out)
    escape_what_stdout_lacks()
    print(_banner(plan, daemon, warnings), file=out, flush=True)
    return daemon


def _check_json_log(twistd: usage.Options | None) -> bool:
    """Whether the log is JSON. twistd would silently drop it, in the cases that are refused."""
    if twistd is None or twistd.get("logger") is not json_lines:
        return False
    if not twistd.get("nodaemon", True) or twistd.get("logfile") not in (None, "-"):
        raise ConfigError("the JSON log goes to standard output: give -n, and no --logfile")
    return True


def _hand_data_to_user(data: Path, twistd: usage.Options | None) -> None:
    """With `--uid`, the store is opened by a user other than the one that has just made it."""
    if twistd is not None and twistd.get("uid") is not None:
        for path in (data, *data.iterdir()):
            os.chown(path, twistd["uid"], -1, follow_symlinks=False)


def _banner(plan: Plan, daemon: Daemon, warnings: list[str]) -> str:
    lines = [f"gameserver keeps its data in {daemon.store.name}, and listens on:"]
    lines += [
        f"  {each.plan.name:<14} {each.url:<26} {each.plan.game or 'every game'}"
        for each in daemon.listeners
    ]
    if compile_log := os.environ.get("GAMESERVER_COMPILE_LOG"):  # `make run` sets it
        lines.append(f"The core is compiling in the background, for the next start: {compile_log}")
    elif not compiled.IS_IN_USE:
        lines.append(
            "The core is interpreted. Compiled, it takes less CPU: see docs/performance.md."
        )
    if web := next((each for each in daemon.listeners if each.url.startswith("http:")), None):
        flag = "" if web.url == "http://127.0.0.1:8400" else f" --server {web.url}"
        lines.append(f"Try `gameserver demo{flag}`, then open {web.url}")
    return "\n".join([*lines, *map(printable, warnings)])
