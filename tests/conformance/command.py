"""Runs `gameserver conform` in this process, and reads its report."""

import shlex

from click.testing import CliRunner

from gameserver.tools.cli import main
from gameserver.tools.conformance.kits import load_kit


def conform(protocol, address, *args, scheme=""):
    where = [scheme + "{}:{}".format(*address)] if address else []
    patience = [] if "--timeout" in args else ["--timeout", "30"]
    words = ["conform", protocol, *where, *patience, "--sessions", "1", *map(str, args)]
    return CliRunner().invoke(main, words, catch_exceptions=False)


def only(*ids):
    return [word for ident in ids for word in ("--only", ident)]


def o_cases(protocol):
    cases = load_kit(protocol).cases_for(clients=False)
    return only(*(case.id for case in cases if case.mark == "O"))


def verdicts(run):
    """Of a run with --verbose."""
    rows = (line.split() for line in run.output.partition("\n\n")[0].splitlines())
    return {row[1]: row[0] for row in rows}


def repeat(run, *args):
    """Run the command that the report gives for its first failure."""
    line = next(line for line in run.output.splitlines() if line.startswith("  repeat"))
    return CliRunner().invoke(main, [*shlex.split(line)[2:], *args], catch_exceptions=False)
