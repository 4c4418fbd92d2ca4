"""How `fix` treats the user's files, terminal and machine."""

import os
import pty
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import ROOT, TOOLCHAINS, WARPMEND, toolchain

NEEDS_PRINTF = '__global__ void hello() { printf("hi\\n"); }\nint main() { hello<<<1, 1>>>(); }\n'
NEEDS_SM_90 = (
    '__global__ void meet() { asm volatile("barrier.cluster.arrive;"); }\nint main() { meet<<<1, 1>>>(); }\n'
)


@pytest.fixture
def cuda_user(user):
    """A user with one real toolkit, whichever is installed, and a project that needs sm_90."""
    toolkits = sorted(TOOLCHAINS.glob("cuda-*")) or [toolchain("cuda-13.2")]
    user.env |= {"PATH": f"{toolkits[-1]}/bin:/usr/bin:/bin", "WARPMEND_SYSTEM_ROOT": str(user.home)}
    (user.folder / "main.cu").write_text(NEEDS_SM_90)
    (user.folder / "Makefile").write_text("app: main.cu\n\tnvcc main.cu -o app\n")
    return user


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(pid_file):
    return Path("/proc", pid_file.read_text().strip()).exists()


@pytest.mark.parametrize(
    ("recipe", "blamed", "step"),
    [("absent-tool a.c", "the machine's set-up", "doctor"), ("cc a.c", "the project itself", "bisect")],
)
def test_an_ordinary_failure_is_blamed_on_the_project_or_the_machine(user, recipe, blamed, step):
    (user.folder / "a.c").write_text("int main() { return 0 }\n")
    (user.folder / "Makefile").write_text(f"all:\n\t{recipe}\n")
    screen = user.warpmend("fix", "--", "make").stdout
    assert f"{blamed} needs correcting" in screen
    assert screen.splitlines()[-1].split()[:2] == ["warpmend", step]


def test_a_passing_build_is_left_alone(cuda_user):
    status, report = cuda_user.report("fix", "--gpu", "H100", "--", "nvcc", "-arch=sm_90", "main.cu")
    assert (status, report["outcome"], report["findings"]) == (0, "already-builds", [])
    assert report["proof"]["targets"] == ["sm_90", "compute_90"]
    assert (cuda_user.folder / "a.out").exists()


def test_without_a_gpu_the_least_architecture_is_taken_and_that_is_said(cuda_user):
    cuda_user.env["CUDA_VISIBLE_DEVICES"] = ""
    _, report = cuda_user.report("fix", "--", "make")
    assert report["command"] == "NVCC_APPEND_FLAGS=-arch=sm_90 make"
    assert "--gpu" in report["notes"][0]


def test_the_users_own_flags_survive(cuda_user):
    cuda_user.env["NVCC_APPEND_FLAGS"] = "-DMINE"
    (cuda_user.folder / "main.cu").write_text("#ifndef MINE\n#error lost\n#endif\n" + NEEDS_SM_90)
    _, report = cuda_user.report("fix", "--gpu", "H100", "--", "make")
    assert report["command"] == 'NVCC_APPEND_FLAGS="$NVCC_APPEND_FLAGS "-arch=sm_90 make'


def test_several_gpus_are_all_served(cuda_user):
    (cuda_user.folder / "Makefile").write_text("app: main.cu\n\tnvcc -arch=sm_20 main.cu -o app\n")
    (cuda_user.folder / "main.cu").write_text("__global__ void idle() {}\nint main() {}\n")
    _, report = cuda_user.report("fix", "--gpu", "T4", "--gpu", "A100", "--", "make")
    assert report["proof"]["gpus"] == ["sm_75", "sm_80"]


def test_it_says_works_only_when_the_test_passed(cuda_user):
    assert "works:" not in cuda_user.warpmend("fix", "--gpu", "H100", "--", "make").stdout
    assert (
        "works:" in cuda_user.warpmend("fix", "--gpu", "H100", "--test", "test -x app", "--", "make").stdout
    )
    status, report = cuda_user.report("fix", "--gpu", "H100", "--test", "echo wrong sum; false", "--", "make")
    assert (status, report["outcome"]) == (1, "no-fix")
    assert any("wrong sum" in remedy.get("detail", "") for remedy in report["findings"][0]["remedies"])


def test_only_apply_writes_the_patch_and_line_endings_are_kept(cuda_user):
    source = cuda_user.folder / "main.cu"
    broken = NEEDS_PRINTF.replace("printf(", "std::printf(").replace("\n", "\r\n").encode()
    source.write_bytes(broken)
    _, report = cuda_user.report("fix", "--gpu", "H100", "--", "make")
    assert (report["patch_applied"], source.read_bytes()) == (False, broken)
    _, report = cuda_user.report("fix", "--apply", "--gpu", "H100", "--", "make")
    assert (report["patch_applied"], source.read_bytes()) == (True, b"#include <cstdio>\r\n" + broken)


def test_odd_names_stay_text(cuda_user):
    cuda_user.folder /= "my dir's"
    cuda_user.folder.mkdir()
    name = "a b'; touch pwned; '.cuh"
    (cuda_user.folder / name).write_text('inline void say() { std::puts("$(touch pwned) \\\\"); }\n')
    (cuda_user.folder / "main.cu").write_text(f'#include "{name}"\nint main() {{}}\n')
    _, report = cuda_user.report("fix", "--gpu", "H100", "--", "nvcc", "main.cu")
    assert cuda_user.run("sh", "-c", report["command"]).returncode == 0
    assert (cuda_user.folder / name).read_text().startswith("#include <cstdio>")
    assert not (cuda_user.folder / "pwned").exists()


def test_the_proof_installs_nothing_and_follows_absolute_paths(cuda_user):
    prefix = cuda_user.home / "prefix"
    with (cuda_user.folder / "Makefile").open("a") as makefile:
        makefile.write(f"install: app\n\tinstall -D app $(DESTDIR){prefix}/app\n")
    status, _ = cuda_user.report("fix", "--gpu", "H100", "--", "make", "-C", cuda_user.folder, "install")
    assert status == 0
    assert not prefix.exists()
    assert not (cuda_user.folder / "app").exists()


def test_an_old_object_cannot_stand_in_for_the_proof(cuda_user):
    (cuda_user.folder / "old.cu").write_text(NEEDS_PRINTF.split("int main")[0])
    (cuda_user.folder / "Makefile").write_text(
        "app: old.o main.cu\n\tnvcc $^ -o $@\nold.o: old.cu\n\tnvcc -c $<\n"
    )
    cuda_user.run("nvcc", "-c", "-include", "stdio.h", "old.cu")
    _, report = cuda_user.report("fix", "--gpu", "H100", "--", "make")
    assert [finding["cause"] for finding in report["findings"]] == ["arch-feature-missing", "missing-include"]
    assert "clean" in report["notes"][0]


def test_thorough_builds_every_alternative(cuda_user):
    shutil.copytree(ROOT / "examples/bf16-no-arch", cuda_user.folder, dirs_exist_ok=True)
    cuda_user.env["PATH"] = f"{toolchain('cuda-12.1')}/bin:/usr/bin:/bin"
    cuda_user.env["WARPMEND_TOOLCHAINS"] = str(toolchain("cuda-12.4"))
    _, report = cuda_user.report("fix", "--thorough", "--gpu", "RTX 3090", "--", "make")
    best, other = report["findings"][0]["remedies"]
    assert (best["status"], other["status"]) == ("verified", "verified")
    assert "keeps older GPUs" in other["summary"]
    assert cuda_user.run("sh", "-c", other["command"]).returncode == 0

    (cuda_user.folder / "train").unlink()
    status, report = cuda_user.report("fix", "--gpu", "T4", "--driver", "470", "--", "make")
    assert status == 1
    assert any("needs driver 525" in remedy.get("detail", "") for remedy in report["findings"][0]["remedies"])


def test_allow_install_gets_the_absent_toolkit(cuda_user):
    # The installer is a fake, so that the test needs no network; the toolkit is real.
    installer = cuda_user.home / "micromamba"
    installer.write_text(f'#!/bin/sh\nln -s {toolchain("cuda-12.4")} "$4"\n')
    installer.chmod(0o755)
    shutil.copytree(ROOT / "examples/bf16-no-arch", cuda_user.folder, dirs_exist_ok=True)
    cuda_user.env["PATH"] = f"{toolchain('cuda-12.1')}/bin:{cuda_user.home}:/usr/bin:/bin"
    assert cuda_user.report("fix", "--gpu", "T4", "--", "make")[0] == 1
    assert not (cuda_user.home / ".local").exists()
    assert cuda_user.report("fix", "--allow-install", "--gpu", "T4", "--", "make")[1]["outcome"] == "fixed"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--", "mkae"], "cannot run mkae: command not found"),
        ([], "name the build to run"),
        (["--gpu", "Voodoo", "--", "true"], "unknown GPU"),
        (["--budget", "soon", "--", "true"], "--budget takes a time"),
        (["--driver", "12.4", "--", "true"], "--driver takes a driver version"),
    ],
)
def test_bad_usage(user, arguments, message):
    result = user.warpmend("fix", *arguments)
    assert result.returncode == 2
    assert message in result.stderr


@pytest.mark.parametrize("option", ["--timeout", "--budget"])
def test_a_hang_is_stopped_and_named(user, option):
    result = user.warpmend(
        "fix", option, "1", "--", "sh", "-c", "echo waiting; sleep 99 & echo $! >pid; wait"
    )
    assert result.returncode == 1
    assert "waiting" in result.stdout
    assert option in result.stdout
    assert not is_alive(user.folder / "pid")
    assert not list(user.tmp.iterdir())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_during_the_proof_leaves_no_process(cuda_user, channel, number):
    pid_file = cuda_user.home / "pid"
    with (cuda_user.folder / "Makefile").open("a") as makefile:
        makefile.write(f"\tsetsid sleep 99 & echo $$! >{channel.path}; wait\n")
    process = subprocess.Popen(
        [WARPMEND, "fix", "--gpu", "H100", "--", "make"],
        cwd=cuda_user.folder,
        env=cuda_user.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    wait_until(channel.lines)
    pid_file.write_text(channel.lines()[0])
    process.send_signal(number)
    output, errors = process.communicate(timeout=60)
    assert process.returncode == -number
    wait_until(lambda: not is_alive(pid_file))
    assert sorted(file.name for file in cuda_user.folder.iterdir()) == ["Makefile", "main.cu"]
    if number != signal.SIGKILL:
        assert "interrupted" in errors
        assert "untested" in output
        assert not list(cuda_user.tmp.iterdir())


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_progress_and_colour(user, no_color, coloured):
    ours, theirs = pty.openpty()
    command = [
        WARPMEND,
        "fix",
        "--gpu",
        "T4",
        "--",
        "sh",
        "-c",
        r"printf 'error: \033]0;title\007 bad\n'; false",
    ]
    env = user.env | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run(command, cwd=user.folder, env=env, stdout=theirs, stderr=theirs, check=False, timeout=60)
    os.write(theirs, b"END")
    shown = ""
    while not shown.endswith("END"):
        shown += os.read(ours, 65536).decode()
    assert "Running the build" in shown
    assert bool(re.search(r"\x1b\[[\d;]+m", shown)) == coloured
    assert "\x1b]" not in shown


def test_on_a_real_gpu_the_fix_runs(user):
    if not shutil.which("nvidia-smi") or not shutil.which("nvcc"):
        pytest.skip("needs a GPU, and nvcc on PATH")
    shutil.copytree(ROOT / "examples/bf16-no-arch", user.folder, dirs_exist_ok=True)
    user.env = dict(os.environ)
    status, report = user.report("fix", "--test", "./train", "--", "make", "NVCC_FLAGS=-arch=sm_30")
    assert (status, report["outcome"], report["proof"]["tested"]) == (0, "fixed", True)
    assert report["proof"]["gpus"]
