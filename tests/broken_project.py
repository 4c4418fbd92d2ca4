"""Lays out the broken projects of tests/projects, for the tests and the benchmark.

Each is one TOML file. Beside `about` and `[files]`, it says how the project is built:
  cuda, gcc   the toolkit and default GCC on PATH      others   the toolchains on offer (default: all)
  gpu, build  what `fix` is given                      folder   where it runs
  before      a line to run first                      [env]    further variables
  programs    the system's programs that it needs
and what must come of it:
  outcome     default "fixed"                          causes   the first findings, in order
  command     the exact line, or parts in command_has and command_lacks
  artifact    what the line must build for the GPU     says, refuted   text in the report, and in a refutation
  works_in_place   the line must also work where the failed build left its files
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

CASES = sorted((Path(__file__).parent / "projects").glob("*.toml"))
ALL_TOOLCHAINS = ["cuda-12.1", "cuda-12.4", "cuda-12.9", "cuda-13.2", "gcc-9", "gcc-14"]


class BrokenProject:
    def __init__(self, file: Path, base: Path, toolchains: Path) -> None:
        text = file.read_text().replace("{base}", str(base)).replace("{toolchains}", str(toolchains))
        self.case: dict[str, Any] = tomllib.loads(text)
        self.base, self.toolchains = base, toolchains
        self.root = base / "project"
        self.folder = self.root / self.case.get("folder", ".")
        in_use = [f"{tool}-{self.case[tool]}" for tool in ("cuda", "gcc") if tool in self.case]
        offered = self.case.get("others", ALL_TOOLCHAINS)
        self.needs: list[str] = in_use + offered
        path = [toolchains / f"cuda-{self.case['cuda']}/bin"] if "cuda" in self.case else []
        self.env: dict[str, str] = {
            "PATH": os.pathsep.join(map(str, [*path, base / "bin", "/usr/bin", "/bin"])),
            "HOME": str(base / "home"),
            "TMPDIR": str(base / "tmp"),
            "WARPMEND_TOOLCHAINS": os.pathsep.join(str(toolchains / name) for name in offered),
            "WARPMEND_SYSTEM_ROOT": str(base),
        } | self.case.get("env", {})

    def check_out(self) -> None:
        """Puts the project as it is in a fresh checkout, and the machine as the case describes it."""
        for folder in ("project", "home", "tmp", "bin"):
            shutil.rmtree(self.base / folder, ignore_errors=True)
            (self.base / folder).mkdir()
        for tool in ("gcc", "g++", "cc", "c++") if "gcc" in self.case else ():
            compiler = next((self.toolchains / f"gcc-{self.case['gcc']}/bin").glob(f"*-gnu-{tool}"))
            (self.base / "bin" / tool).symlink_to(compiler)
        for name, text in self.case["files"].items():
            file = Path(os.path.normpath(self.root / name))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
            file.chmod(0o755 if text.startswith("#!") else 0o644)
        self.folder.mkdir(exist_ok=True)

    def prepare(self) -> None:
        line = self.case.get("before", "true")
        subprocess.run(
            line, shell=True, cwd=self.root, env=self.env, check=True, capture_output=True, timeout=300
        )

    def fix_arguments(self) -> list[str]:
        return ["fix", "--json", "--gpu", self.case["gpu"], "--", "sh", "-c", self.case["build"]]
