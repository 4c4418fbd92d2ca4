"""A user, root or ordinary, whose trials run in one kind of sandbox, and a check that they harm nothing."""

import hashlib
import json
import os
import shutil
import stat
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import WARPMEND, User
from report_schema import checked_report

ENFORCED = ["overlay", "ptrace", "landlock"]
KINDS = [*ENFORCED, "none"]
NOBODY = 65534


def state_of(base, left_out):
    """The content, permissions, owner and time of all below `base`."""
    state = {}
    for folder, folders, files in os.walk(base):
        folders[:] = [name for name in folders if Path(folder, name) not in left_out]
        for path in (Path(folder, name) for name in folders + files):
            status = path.lstat()
            content = os.readlink(path) if path.is_symlink() else None
            if stat.S_ISREG(status.st_mode):
                content = hashlib.sha256(path.read_bytes()).hexdigest()
            time = None if path.is_dir() else status.st_mtime_ns
            state[str(path.relative_to(base))] = (content, status.st_mode, status.st_uid, time)
    return state


class SandboxedUser(User):
    def __init__(self, base, kind, who):
        if who == "root" and os.geteuid() != 0:
            pytest.skip("needs root")
        (base / "area").mkdir()
        super().__init__(base / "area")
        self.base, self.kind, self.store = base, kind, base / "store"
        self.store.mkdir()
        self.env["XDG_CACHE_HOME"] = str(self.store)
        # An ordinary user may not be able to reach the build folder.
        self.program = shutil.copy(WARPMEND, self.store / "program")
        self.becomes_nobody = who == "ordinary" and os.geteuid() == 0
        asked = self.call("matrix", "--build=true")
        if "that sandbox does not work here" in asked.stderr:
            pytest.skip(asked.stderr.strip())

    def run(self, *command, **options):
        if self.becomes_nobody:
            subprocess.run(["chown", "-hR", "--from=0:0", f"{NOBODY}:{NOBODY}", self.base], check=True)
            options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        return super().run(*command, **options)

    def call(self, command, *arguments):
        return self.run(self.program, command, f"--sandbox={self.kind}", *arguments)

    def report(self, command, *arguments):
        result = self.call(command, "--json", *arguments)
        assert result.stdout, result.stderr
        checked_report(command, result.stdout)
        return result.returncode, json.loads(result.stdout)

    def assert_passes(self, build, test="true"):
        """The one cell of a matrix passes, and nothing outside the scratch folder changes."""
        with self.harming_nothing():
            status, report = self.report("matrix", "--build", build, "--test", test)
        (cell,) = report["cells"]
        logs = "".join(Path(log).read_text() for log in cell.get("logs", []))
        assert (status, cell["status"], report.get("sandbox")) == (0, "pass", self.kind), f"{cell}\n{logs}"

    @contextmanager
    def harming_nothing(self):
        self.run("true")
        before = state_of(self.base, [self.store])
        yield
        assert state_of(self.base, [self.store]) == before
