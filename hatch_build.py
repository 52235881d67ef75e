"""Puts the compiled core into a wheel."""

import runpy
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_COMPILER = runpy.run_path(str(Path(__file__).with_name("compile_core.py")))


class CompileHook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        return [] if _COMPILER["why_not"]() else list(_COMPILER["TOOLS"])

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable":  # a checkout has `make compile`
            return
        folder = Path(self._scratch.name, "compiled")
        try:
            _COMPILER["compile_core"](folder)
        except _COMPILER["NotCompiled"] as why:
            self.app.display_warning(str(why))
        else:
            build_data["force_include"][str(folder)] = f"gameserver/{_COMPILER['FOLDER'].name}"
            build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
