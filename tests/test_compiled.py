"""Which core is imported. The wheel's test builds a real one."""

import os
import shutil
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import pytest

import hatch_build
from gameserver import compiled
from tests.support.needs import program

ROOT = Path(__file__).parents[1]


@pytest.fixture
def checkout(tmp_path):
    """With a build that is up to date, but whose one module cannot be loaded."""
    unbuilt = shutil.ignore_patterns("__pycache__", compiled.FOLDER.name)
    for part in "gameserver", "clients", "framework", "codecs", "games", "observers":
        shutil.copytree(ROOT / part, tmp_path / part, symlinks=True, ignore=unbuilt)
    for name in "hatch_build.py", "pyproject.toml", "README.md":
        shutil.copy(ROOT / name, tmp_path)
    (folder := tmp_path / "gameserver" / compiled.FOLDER.name).mkdir()
    (folder / f"gameserver.framework.rules.cells{compiled.SUFFIX}").touch()
    (folder / compiled.stamp()).touch()
    return tmp_path


def python(folder, *args, **variables):
    variables = os.environ | {compiled.SWITCH: ""} | variables
    command = [sys.executable, *args]
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)


def tries_the_build(folder, **variables):
    done = python(folder, "-c", "import gameserver", **variables)
    assert not done.returncode or f"cells{compiled.SUFFIX}" in done.stderr
    return bool(done.returncode)


def test_a_build_is_used_only_until_its_source_is_edited(checkout):
    assert tries_the_build(checkout)
    assert not tries_the_build(checkout, **{compiled.SWITCH: "1"})
    with (checkout / "framework/timing.py").open("a") as file:
        file.write("# An edit.\n")
    assert not tries_the_build(checkout)


def test_without_a_compiler_the_build_says_so_and_the_wheel_is_pure(checkout):
    assert python(checkout, "hatch_build.py", CC="no-cc").returncode == 0  # it is up to date
    os.utime(checkout / "hatch_build.py", (time.time() + 1,) * 2)
    assert (
        "needs no-cc and Python's header" in python(checkout, "hatch_build.py", CC="no-cc").stderr
    )

    built = python(checkout, "-m", "build", "--no-isolation", "--wheel", CC="no-cc")
    assert "The core stays interpreted" in built.stdout + built.stderr
    (wheel,) = (checkout / "dist").glob("*-py3-none-any.whl")
    assert compiled.FOLDER.name.encode() not in wheel.read_bytes()


PROBE = """
from typing import Any

import helper


def read(thing: Any, name: str, kind: Any) -> list[Any]:
    of_modules = helper.value, helper.give(), LATE
    return [thing.x, getattr(thing, name), isinstance(thing, kind), of_modules]


LATE: Any = "late"
"""
CHANGES = """
import helper, probe

class Meta(type): pass
class Thing(metaclass=Meta): __slots__ = "x", "y"
class Other(metaclass=Meta): __slots__ = "w", "x", "y"

def show(thing, name="y"):
    for _ in range(3):  # a cache is filled, and then used
        try:
            print(probe.read(thing, name, Other))
        except AttributeError as error:
            print(error.name)

thing, other = Thing(), Other()
thing.x, thing.y, other.w, other.x, other.y = range(5)
show(thing); show(thing, "x"); show(other); show(thing)
helper.value, helper.give, probe.LATE = "new", lambda: "given", "later"; show(thing)
show(type("Posing", (), {"x": 7, "y": 8, "__class__": Other})())
Meta.__instancecheck__ = lambda *_: True; show(thing)
del thing.x; show(thing)
Thing.x = property(lambda _: "property"); show(thing)
del helper.value; show(thing)
"""


def test_compiled_code_sees_each_change_behind_its_caches(tmp_path, monkeypatch):
    program(sysconfig.get_config_var("CC").split()[0])
    monkeypatch.setenv("MYPYC_OPT_LEVEL", "0")
    (tmp_path / "probe.py").write_text(PROBE)
    (tmp_path / "helper.py").write_text("value: object = 1\ndef give() -> object: return 2\n")
    built = hatch_build.run_mypyc(tmp_path, ["probe.py"])
    shutil.copy(tmp_path / "helper.py", built)
    interpreted, native = (python(each, "-c", CHANGES) for each in (tmp_path, built))
    assert (native.stdout, native.stderr) == (interpreted.stdout, "")
    assert len(set(native.stdout.splitlines())) == 9
