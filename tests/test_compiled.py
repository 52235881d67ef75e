"""Which core is imported. The wheel's test builds a real one."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gameserver import compiled
from tests.support.daemon import eventually
from tests.support.needs import program

ROOT = Path(__file__).parents[1]


@pytest.fixture
def checkout(tmp_path):
    """With a build that is up to date, but whose one module cannot be loaded."""
    unbuilt = shutil.ignore_patterns("__pycache__", compiled.FOLDER.name)
    for part in "gameserver", "clients", "framework", "codecs", "games", "observers":
        shutil.copytree(ROOT / part, tmp_path / part, symlinks=True, ignore=unbuilt)
    for name in "compile_core.py", "hatch_build.py", "pyproject.toml", "README.md":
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
    assert python(checkout, "compile_core.py", CC="no-cc").returncode == 0  # it is up to date
    os.utime(checkout / "compile_core.py", (time.time() + 1,) * 2)
    assert (
        "needs no-cc and Python's header" in python(checkout, "compile_core.py", CC="no-cc").stderr
    )

    built = python(checkout, "-m", "build", "--no-isolation", "--wheel", CC="no-cc")
    assert "The core stays interpreted" in built.stdout + built.stderr
    (wheel,) = (checkout / "dist").glob("*-py3-none-any.whl")
    assert compiled.FOLDER.name.encode() not in wheel.read_bytes()


def test_the_compiling_can_be_skipped(checkout):
    built = python(checkout, "-m", "build", "--no-isolation", "--wheel", **{compiled.SWITCH: "1"})
    assert f"{compiled.SWITCH} is set" in built.stdout + built.stderr
    assert list((checkout / "dist").glob("*-py3-none-any.whl"))


def test_a_background_build_retires_the_old_one_and_runs_once_at_a_low_priority(checkout):
    program("cc")
    (mypyc := checkout / "tools/mypyc").mkdir(parents=True)
    (mypyc / "__init__.py").touch()
    os.mkfifo(gate := checkout / "gate")
    (mypyc / "build.py").write_text(
        f"import os; open({str(gate)!r}).read(); raise SystemExit(f'nice {{os.nice(0)}}')"
    )
    os.utime(checkout / "framework/core.py", (time.time() + 1,) * 2)
    log = checkout / "compile.log"
    for _ in range(2):
        started = python(checkout, "compile_core.py", "--background", PYTHONPATH=str(mypyc.parent))
        assert started.stdout == f"{log}\n"
    assert not tries_the_build(checkout)
    gate.write_text("")
    eventually(lambda: "nice 19" in log.read_text())
    assert log.read_text().count("Compiling the core") == 1
