"""Compiles the modules that every message passes through, for a wheel or for `make compile`."""

import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).parent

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


class NotCompiled(Exception):
    def __str__(self) -> str:
        return f"The core stays interpreted, and so slower: {self.args[0]}"


def _run_mypyc(folder: Path, files: list[str]) -> Path:
    """Compile these files of the folder, and say where the result is."""
    command = [sys.executable, "-c", _SETUP, *files]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise NotCompiled(f"compiling it failed.\n{done.stdout}{done.stderr}")
    return folder / "out"


def compile_core(target: Path) -> None:
    """Fill `target` as `gameserver.compiled` expects it."""
    compiler = (os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc").split()[0]
    if not shutil.which(compiler) or not Path(sysconfig.get_path("include"), "Python.h").exists():
        raise NotCompiled(f"compiling it needs {compiler} and Python's header files.")
    print("Compiling the core, which takes a minute or two.", file=sys.stderr)
    files = [f"gameserver/{file}" for file in _LOADER["FILES"]]
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch, "gameserver")
        for part in "framework", "codecs":
            shutil.copytree(ROOT / part, package / part)
        shutil.copy(ROOT / "gameserver/protocol.py", package)
        built = _run_mypyc(Path(scratch), files)
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir()
        for file in built.rglob(f"*{_LOADER['SUFFIX']}"):
            shutil.copy(file, target / ".".join(file.relative_to(built).parts))
        (target / _LOADER["stamp"](package)).touch()


class CompileHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":  # a checkout has `make compile`
            return
        folder = Path(self._scratch.name, "compiled")
        try:
            compile_core(folder)
        except NotCompiled as why:
            self.app.display_warning(str(why))
        else:
            build_data["force_include"][str(folder)] = f"gameserver/{_LOADER['FOLDER'].name}"
            build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def _is_up_to_date() -> bool:
    """Whether the checkout's build is of this source, and by this script and its mypyc."""
    stamp: Path = _LOADER["FOLDER"] / _LOADER["stamp"]()
    # The modules that are not compiled count too, since their types are built in.
    sources = [file for part in ("framework", "codecs") for file in (ROOT / part).rglob("[!.]*.py")]
    sources += ROOT / "hatch_build.py", ROOT / "pyproject.toml"
    changed = max(file.stat().st_mtime for file in sources)
    return stamp.exists() and stamp.stat().st_mtime >= changed


if __name__ == "__main__" and not _is_up_to_date():
    try:
        compile_core(_LOADER["FOLDER"])
    except NotCompiled as why:
        sys.exit(str(why))
