"""A machine for `doctor`: real toolkits and compilers, and a driver and system set up by the test."""

import json
import re
from pathlib import Path

from conftest import TOOLCHAINS, toolchain
from device_binaries import run_tool

FAKE_DRIVER = Path(__file__).parent / "sources/fake_driver.c"


class Machine:
    """Starts as a login node with CUDA 12.9, the system's GCC and no GPU."""

    def __init__(self, user):
        self.user, self.env, self.root = user, user.env, user.home.parent / "root"
        self.root.mkdir()
        self.env["WARPMEND_SYSTEM_ROOT"] = str(self.root)
        self.use_toolkit("12.9")
        # This hides a real driver, and is what a login node often has.
        self.add_driver(gpus=0, module=None)

    def write(self, path, text=""):
        path = self.root / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def script(self, path, body):
        file = self.write(path, f"#!/bin/sh\n{body}\n")
        file.chmod(0o755)
        return file

    def put_first(self, folder, variable="PATH"):
        self.env[variable] = ":".join(filter(None, (str(folder), self.env.get(variable))))

    def use_toolkit(self, version):
        self.env["PATH"] = f"{toolchain(f'cuda-{version}')}/bin:/usr/bin:/bin"

    def use_gcc(self, major):
        (compiler,) = toolchain(f"gcc-{major}").glob("bin/*-conda-linux-gnu-g++")
        self.put_first(self.script("gcc/bin/gcc", f'exec {compiler} "$@"').parent)

    def add_driver(self, version="575.57.08", cuda=12090, module="same", folder="driver", **behaviour):
        defined = {
            "init_status": 0,
            "capability": 86,
            "gpus": 1,
            "watchdog": 0,
            "cuda_version": cuda,
        } | behaviour
        library = self.write(f"{folder}/libcuda.so.{version}")
        flags = [f"-D{name.upper()}={value}" for name, value in defined.items()]
        run_tool("gcc", "-shared", "-fPIC", *flags, FAKE_DRIVER, "-o", library, cwd=self.root)
        library.with_name("libcuda.so.1").unlink(missing_ok=True)
        library.with_name("libcuda.so.1").symlink_to(library.name)
        self.env["LD_LIBRARY_PATH"] = str(library.parent)
        if module:
            self.load_module(version if module == "same" else module)

    def load_module(self, version):
        banner = f"NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  {version}  Release Build\n"
        self.write("proc/driver/nvidia/version", banner)
        self.write("dev/nvidiactl")

    def add_gpu_to_bus(self):
        self.write("sys/bus/pci/devices/0000:01:00.0/vendor", "0x10de\n")
        self.write("sys/bus/pci/devices/0000:01:00.0/class", "0x030200\n")

    def add_pytorch(self, cuda):
        package = "venv/lib/python3.12/site-packages/torch"
        self.write(f"{package}/__init__.py", "raise SystemExit('imported')")
        text = f"__version__ = '2.5.1'\ndebug = False\ncuda: Optional[str] = {cuda!r}\n"
        self.env["VIRTUAL_ENV"] = str(self.root / "venv")
        return self.write(f"{package}/version.py", text).parent

    def report(self, *arguments):
        """With the test's own paths restored: the report hides the home folder that holds the toolchains."""
        status, report = self.user.report("doctor", *arguments)
        if home := re.fullmatch(r".*?/(?:home|[Uu]sers)/([^/]+)(/.*)", str(TOOLCHAINS)):
            text = json.dumps(report).replace(f"~{home[2]}", home[0])
            report = json.loads(text.replace("pytest-of-<name>", f"pytest-of-{home[1]}"))
        return status, report

    def problems(self, *arguments):
        """The errors and warnings, after checking that the exit status agrees with them."""
        status, report = self.report(*arguments)
        found = [finding for finding in report["findings"] if finding["severity"] != "note"]
        assert status == (1 if found else 0)
        return found

    def problem(self, *arguments):
        """The only error or warning of a quick look."""
        (found,) = self.problems("--quick", *arguments)
        assert found["evidence"]
        assert found["remedies"]
        return found

    def notes(self):
        status, report = self.report("--quick")
        assert status == 0
        return {finding["rule"]: finding for finding in report["findings"]}

    def follow(self, remedy):
        """Types the remedy's command into a shell, and keeps the environment that it leaves."""
        result = self.user.run("/bin/sh", "-ec", remedy["command"] + "; /usr/bin/env -0")
        assert result.returncode == 0, result.stderr
        self.env.clear()
        self.env.update(entry.split("=", 1) for entry in result.stdout.split("\0") if entry)


def kind(finding):
    return finding["cause"], finding["severity"], finding["rule"]
