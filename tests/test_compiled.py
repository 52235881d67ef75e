"""Which core is imported. The wheel's test builds a real one."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gameserver import compiled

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
