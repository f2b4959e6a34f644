"""Puts the dashboard into the wheel.

There `core` is called `wundt`, and `pages` is `wundt.dashboard.pages`.
"""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

INSTALLED = {"core": "wundt", "pages": "wundt.dashboard.pages"}
ABSOLUTE_IMPORT = re.compile(r"^(\s*from )(core|pages)\b", re.MULTILINE)


class DashboardHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.staging = Path(tempfile.mkdtemp())
        for folder in ("pages", ".streamlit"):
            skipped = shutil.ignore_patterns("__pycache__", "secrets.toml")
            shutil.copytree(Path(self.root, folder), self.staging / folder, ignore=skipped)
        shutil.copy(Path(self.root, "app.py"), self.staging)
        for module in self.staging.rglob("*.py"):
            source = module.read_text(encoding="utf-8")
            renamed = ABSOLUTE_IMPORT.sub(lambda found: found[1] + INSTALLED[found[2]], source)
            module.write_text(renamed, encoding="utf-8")
        build_data["force_include"][str(self.staging)] = "wundt/dashboard"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.staging)
