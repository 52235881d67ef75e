"""Compiles the modules that every message passes through, for a wheel or for a checkout.

With `--background` it returns at once, and prints the path of the log if a build is under way.
"""

import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

ROOT = Path(__file__).absolute().parent
LOG = ROOT / "compile.log"
TOOLS = "mypy==2.4.1", "setuptools>=77"

# Other packages are left untyped, so that the result does not depend on what is installed.
_SETUP = """
import os
import sys
from mypyc.build import mypycify
from setuptools import setup

flags = ["--no-site-packages", "--ignore-missing-imports", "--follow-imports=silent"]
modules = mypycify(
    [*flags, "--explicit-package-bases", *sys.argv[1:]],
    opt_level=os.environ.get("MYPYC_OPT_LEVEL", "3"),
    debug_level="0",
    group_name="gameserver_core",
)
for module in modules:  # so that calls between our modules are direct, and can be inlined
    module.extra_compile_args.extend(["-fvisibility=hidden", "-fno-plt"])
setup(packages=[], ext_modules=modules, script_args=["-q", "build_ext", "-j4", "-b", "out"])
"""

_LOADER = runpy.run_path(str(ROOT / "gameserver/compiled.py"))
FOLDER: Path = _LOADER["FOLDER"]


class NotCompiled(Exception):
    def __str__(self) -> str:
        return f"The core stays interpreted, and so slower: {self.args[0]}"


def why_not() -> str | None:
    if os.environ.get(_LOADER["SWITCH"]):
        return f"{_LOADER['SWITCH']} is set."
    compiler = (os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc").split()[0]
    if not shutil.which(compiler) or not Path(sysconfig.get_path("include"), "Python.h").exists():
        return f"compiling it needs {compiler} and Python's header files."
    return None


def compile_core(target: Path) -> None:
    """Fill `target` as `gameserver.compiled` expects it."""
    if why := why_not():
        raise NotCompiled(why)
    print("Compiling the core, which takes a few minutes.", file=sys.stderr)
    began, files = time.time(), [f"gameserver/{file}" for file in _LOADER["FILES"]]
    with tempfile.TemporaryDirectory() as scratch:
        source, tools = Path(scratch, "source"), Path(scratch, "tools")
        package = source / "gameserver"
        for part in "framework", "codecs":
            shutil.copytree(ROOT / part, package / part)
        shutil.copy(ROOT / "gameserver/protocol.py", package)
        variables = dict(os.environ)
        if not _has_tools():  # they go beside the environment, which a daemon may be using
            _run(source, variables, "-m", "pip", "install", "--target", str(tools), *TOOLS)
            variables["PYTHONPATH"] = str(tools)
        _run(source, variables, "-c", _SETUP, *files)
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir()
        for file in (built := source / "out").rglob(f"*{_LOADER['SUFFIX']}"):
            shutil.copy(file, target / ".".join(file.relative_to(built).parts))
        (stamp := target / _LOADER["stamp"](package)).touch()
        os.utime(stamp, (began, began))  # so that an edit made meanwhile counts as newer


def _has_tools() -> bool:
    try:
        return f"mypy=={version('mypy')}" in TOOLS and bool(version("setuptools"))
    except PackageNotFoundError:
        return False


def _run(folder: Path, variables: dict[str, str], *arguments: str) -> None:
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    if done.returncode:
        raise NotCompiled(f"compiling it failed.\n{done.stdout}{done.stderr}")


# A checkout


def _is_up_to_date() -> bool:
    """Whether the checkout's build is of this source, and by this script and its mypyc."""
    stamp: Path = FOLDER / _LOADER["stamp"]()
    # The modules that are not compiled count too, since their types are built in.
    sources = [file for part in ("framework", "codecs") for file in (ROOT / part).rglob("[!.]*.py")]
    changed = max(file.stat().st_mtime for file in (*sources, ROOT / "compile_core.py"))
    return stamp.exists() and stamp.stat().st_mtime >= changed


def _update_checkout(in_background: bool) -> None:
    import fcntl  # not at the top, since a wheel may be built on Windows

    if _is_up_to_date():
        return
    for stamp in FOLDER.glob("*.stamp"):  # the daemon that starts now must not use an old build
        stamp.unlink()
    if why := why_not():
        raise NotCompiled(why)
    with LOG.open("a") as log:
        if in_background:
            with suppress(BlockingIOError):  # an earlier start's build is still under way
                fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
                log.truncate(0)
                # The child keeps the lock. In a group of its own, Ctrl-C does not reach it.
                command = ["nice", "-n", "19", sys.executable, __file__, "--locked"]
                subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, process_group=0
                )
            print(LOG)
            return
        if "--locked" not in sys.argv:
            fcntl.flock(log, fcntl.LOCK_EX)
        if not _is_up_to_date():
            compile_core(FOLDER)
            print("The core is compiled, for the daemon's next start.", file=sys.stderr)


if __name__ == "__main__":
    try:
        _update_checkout("--background" in sys.argv)
    except NotCompiled as why:
        sys.exit(str(why))
