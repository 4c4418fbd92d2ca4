"""Tests of the built program, run as a user would run it, in a scrubbed environment."""

import json
import os
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from report_schema import checked_report, report_name
from side_channel import SideChannel

pytest.register_assert_rewrite("sandboxed_user", "trace_programs")

# A shell starts background jobs with Ctrl-C ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

ROOT = Path(__file__).resolve().parents[2]
WARPMEND = Path(os.environ.get("WARPMEND", ROOT / "build/release/bin/warpmend"))
TOOLCHAINS = Path(os.environ.get("WARPMEND_TEST_TOOLCHAINS", Path.home() / ".cache/warpmend-dev/toolchains"))


def pytest_collection_modifyitems(config, items):
    if os.environ.get("WARPMEND_EVERY_CASE"):
        return
    seen, left_out = Counter(), []
    for item in items:
        if mark := item.get_closest_marker("sampled"):
            if seen[item.function] % mark.args[0]:
                left_out.append(item)
            seen[item.function] += 1
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


def toolchain(name):
    """The prefix of a real toolchain such as cuda-12.4. Skips the test where it is not installed."""
    if not (TOOLCHAINS / name).exists():
        pytest.skip(f"needs {name}, which scripts/install-toolchains gets through micromamba, mamba or conda")
    return TOOLCHAINS / name


class User:
    """A home, a temporary folder, a working folder and an environment of one test's own."""

    def __init__(self, base):
        self.home, self.tmp, self.folder = base / "home", base / "tmp", base / "project"
        for folder in (self.home, self.tmp, self.folder):
            folder.mkdir()
        self.env = {"PATH": "/usr/bin:/bin", "HOME": str(self.home), "TMPDIR": str(self.tmp)}

    def run(self, *command, **options):
        """Runs any command. A JSON report of warpmend's must fit the published schema."""
        options = {"cwd": self.folder, "env": self.env, "text": True, "timeout": 600} | options
        result = subprocess.run(command, check=False, capture_output=True, **options)
        if command[0] == WARPMEND and result.stdout and (name := report_name(command[1:])):
            checked_report(name, result.stdout)
        return result

    def warpmend(self, *arguments, **options):
        return self.run(WARPMEND, *arguments, **options)

    def report(self, command, *arguments, **options):
        """The exit status and the JSON report."""
        result = self.warpmend(*command.split(), "--json", *arguments, **options)
        assert result.stdout, result.stderr
        return result.returncode, json.loads(result.stdout)


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


@pytest.fixture
def channel():
    opened = SideChannel()
    yield opened
    opened.close()


@pytest.fixture
def tracing_with(user, tmp_path_factory):
    # That module imports this one.
    from trace_programs import Tracing

    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base) / "trace"
    return lambda build: Tracing(user, folder, build)


@pytest.fixture(params=["simulated", "static"])
def tracing(request, tracing_with):
    return tracing_with(request.param)


@pytest.fixture
def simulated(tracing_with):
    return tracing_with("simulated")
