import re
from dataclasses import fields

import pytest

import gameserver
from gameserver import Game, Grid, Table, TableView, Turn, pettingzoo, protocol, testing
from gameserver.framework.rules.actions import ActionFlags
from gameserver.framework.rules.drawing import Shape
from gameserver.protocol import commands, entries, events
from gameserver.tools.authoring.faults import Kind
from gameserver.tools.cli.commands import bot, check, games, new
from tests.support.needs import ROOT

TEXT = (ROOT / "docs" / "reference.md").read_text()
INTERNAL = {
    "model_config",
    "ending",
    "timers",
    "is_passed_openly",
    "is_transient",
    "is_dropping_out",
    "next_seats",
    "is_kept",
    "generator",
    "request",
    "check_awaited",
    "is_undoable",
    "detach",
}
BASES = {"Command", "RoomCommand", "Entrance"}


def section(title):
    """From the heading to the next one of the same level or above."""
    level, body = re.search(rf"^(#+) {re.escape(title)}\n(.*)", TEXT, re.M | re.S).groups()
    return re.split(rf"^#{{1,{len(level)}}} ", body, flags=re.M)[0]


def members(*classes):
    names = {name for each in classes for name in [*vars(each), *each.__annotations__]}
    return {name for name in names if not name.startswith("_")} - INTERNAL


def keywords(kind):
    return {each.name for each in fields(kind)}


def kinds_of(base, module):
    found = vars(module).items()
    return {n for n, k in found if isinstance(k, type) and issubclass(k, base) and k is not base}


def flags(command):
    return {flag for each in command.params for flag in each.opts if flag.startswith("--")}


NAMES = {
    "Games": {*gameserver.__all__, *members(Game)},
    "Actions": keywords(ActionFlags),
    "`Table` and `Turn`": members(Table, Turn) - {"events"},
    "`TableView`": members(TableView),
    "Drawings": keywords(Shape) | keywords(gameserver.Drawing),
    "`Grid`": members(Grid),
    "Testing": {*testing.__all__, *members(testing.Match, testing.Seat)},
    "Training": {*pettingzoo.__all__, *members(pettingzoo.Environment), "layout"},
    "Reference": protocol.__all__,
    "Declaring a protocol": keywords(protocol.WireProtocol)
    | keywords(protocol.Traits)
    | set(protocol.Policy.__members__),
    "Adapters": members(protocol.Adapter, protocol.Adapter.__base__),
    "`commands`": kinds_of(commands.Command, commands) - BASES,
    "`events`": kinds_of(events.Event, events) | {k.__name__ for k in entries.Entry.__args__},
    "`gameserver new game`": flags(new.game),
    "`gameserver check`": flags(check.check),
    "`gameserver bot`": flags(bot.bot),
    "`gameserver games`": flags(games.games),
}


@pytest.mark.parametrize("title", NAMES)
def test_every_public_name_is_in_its_section(title):
    code = " ".join(re.findall(r"`([^`\n]+)`", section(title)))
    assert NAMES[title]
    assert set(NAMES[title]) - set(re.findall(r"[\w-]+", code)) == set()


def test_every_kind_of_fault_is_listed():
    assert [kind for kind in Kind if f"| {kind} |" not in section("`gameserver check`")] == []
