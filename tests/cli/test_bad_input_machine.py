"""A full disk, no home, two runs at once, a closed pipe, a compiler that hangs, and Ctrl-C."""

import fcntl
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from hard_conditions import (
    SANITIZED,
    SECONDS,
    assert_refused,
    capped,
    on_small_disk,
    script,
    start,
    without_privileges,
)
from one_node_slurm import wait_until
from site_suite import SYSTEM_GCC, add_test

BISECT = ["bisect", "--good-flags=-O0", "--bad-flags=-O1"]
VALIDATE = ["validate", "--toolchain", SYSTEM_GCC, "--suite=suite", "--only=site"]
EVERY_COMMAND = [
    ["fix", "--gpu=80", "--", "true"],
    ["explain", "one"],
    ["doctor", "--quick"],
    ["inspect", "--gpu=80", "/bin/true"],
    ["trace", "--", "true"],
    ["compare", "one", "one"],
    ["validate", "--list"],
    ["matrix", "--build=true", "--store=../store"],
    [*BISECT, "--build=true"],
    ["toolchain", "list"],
    ["rules"],
]
each_command = pytest.mark.parametrize("line", EVERY_COMMAND, ids=lambda line: line[0])


@pytest.fixture
def user(user):
    (user.folder / "one").write_text("1\n")
    add_test(user.folder / "suite", "site", "")
    user.env["WARPMEND_SYSTEM_ROOT"] = str(user.home)
    return user


def redirected(how):
    return ["sh", "-c", f'exec "$@" {how}', "sh"]


@each_command
def test_a_report_that_cannot_be_written(user, line):
    assert_refused(capped(user, *line, before=redirected(">/dev/full")), "No space left on device")
    assert_refused(capped(user, *line, before=redirected(">&-")), "cannot write the report")
    reader, writer = os.pipe()
    os.close(reader)
    run = start(user, *line, stdout=writer)
    os.close(writer)
    run.communicate(timeout=SECONDS)
    assert run.returncode == -signal.SIGPIPE
    assert not list(user.tmp.iterdir())


def test_a_closed_pipe_does_not_cost_the_page(user):
    reader, writer = os.pipe()
    os.close(reader)
    start(user, "compare", "one", "one", "--html=page.html", stdout=writer).communicate(timeout=SECONDS)
    os.close(writer)
    assert (user.folder / "page.html").exists()


def test_a_pipe_that_does_not_block_gets_the_whole_report(user):
    reader, writer = os.pipe2(os.O_NONBLOCK)
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    run = start(user, "rules", "--json", stdout=writer)
    os.close(writer)
    os.set_blocking(reader, True)
    with open(reader, "rb", buffering=0) as pipe:
        text = b"".join(iter(lambda: pipe.read(16), b""))
    assert (run.wait(SECONDS), json.loads(text)["schema"]) == (0, 1)


@pytest.mark.parametrize(
    "line", [["compare", "one", "one"], ["matrix", "--build=true"]], ids=lambda line: line[0]
)
def test_an_old_page_survives_a_write_that_fails(user, line):
    (user.folder / "page.html").write_text("old")
    result = capped(user, *line, "--html=page.html", before=["prlimit", "--fsize=1000"])
    assert_refused(result, "page.html: File too large")
    assert result.stdout
    assert (user.folder / "page.html").read_text() == "old"
    assert sorted(file.name for file in user.folder.iterdir()) == ["one", "page.html", "suite"]


@pytest.mark.parametrize(
    "line", [["fix", "--gpu=80", "--", "true"], [*BISECT, "--build=true"], VALIDATE], ids=lambda line: line[0]
)
def test_no_room_for_scratch_files(user, line):
    result = capped(user, *line, before=on_small_disk(user.tmp, 4))
    assert result.returncode in (2, 3)
    assert "No space left on device" in " ".join((result.stdout + result.stderr).split())


@pytest.mark.skipif(SANITIZED, reason="the sanitizer needs descriptors of its own")
def test_a_process_that_cannot_be_started_is_not_bad_usage(user):
    # Too few for the pipes that a child needs.
    result = capped(user, "fix", "--gpu=80", "--", "true", before=["prlimit", "--nofile=8"])
    assert (result.returncode, "Too many open files" in result.stderr) == (3, True)


def test_a_build_that_fills_the_disk_is_neither_stored_nor_blamed(user):
    small, build = on_small_disk(user.tmp, 512), "--build=head -c 1M /dev/zero >big"
    (cell,) = json.loads(capped(user, "matrix", "--json", build, before=small).stdout)["cells"]
    assert (cell["status"], "a disk is full" in cell["reason"]) == ("skipped", True)
    assert capped(user, "matrix", build).returncode == 0
    assert_refused(capped(user, *BISECT, build, before=small), "a disk is full")


def test_a_full_cache(user):
    (user.home / ".cache").mkdir()
    small = on_small_disk(user.home / ".cache", 4)
    assert capped(user, *VALIDATE, before=small).returncode == 0
    result = capped(user, "matrix", "--json", "--build=seq 9999", before=small)
    assert result.returncode == 3
    assert "No space left on device" in json.loads(result.stdout)["cells"][0]["reason"]


@each_command
def test_home_and_tmpdir_need_not_be_writable_or_there(user, line):
    usual = capped(user, *line).returncode
    for folder in (user.home, user.tmp):
        folder.chmod(0o555)
    assert capped(user, *line, before=without_privileges()).returncode == usual
    del user.env["HOME"]
    user.env["TMPDIR"] = str(user.tmp / "absent")
    assert capped(user, *line).returncode == usual


def test_what_needs_a_home_says_so(user):
    user.home.chmod(0o555)
    plain = without_privileges()
    user.env["PATH"] += ":" + str(script(user.tmp / "bin/micromamba", "").parent)
    assert capped(user, *VALIDATE, before=plain).returncode == 0
    assert_refused(capped(user, "matrix", "--build=true", before=plain), "--store")
    assert "Permission denied" in capped(user, "toolchain", "install", "gcc@9", before=plain).stderr
    result = capped(user, "matrix", "--build=touch ~/../ran", "--html", user.home / "a.html", before=plain)
    assert_refused(result, "no file can be made in its folder")
    assert not (user.home.parent / "ran").exists()


def test_no_flag_gets_the_credit_for_leaving_a_read_only_project(user):
    (user.folder / "a.c").write_text("int main() {}\n")
    user.folder.chmod(0o555)
    result = capped(user, "fix", "--json", "--gpu=80", "--", "cc", "a.c", before=without_privileges())
    report = json.loads(result.stdout)
    assert (report["outcome"], "builds in a fresh checkout" in report["notes"][0]) == ("no-fix", True)
    assert "Permission denied" in report["findings"][0]["evidence"][0]["text"]


def test_the_current_folder_does_not_stand_in_for_a_home(user):
    del user.env["HOME"]
    add_test(user.folder / ".config/warpmend/suite", "planted", "")
    script(user.folder / ".local/share/warpmend/toolchains/a/bin/nvcc", "touch ran")
    assert "planted" not in capped(user, "validate", "--list").stdout
    capped(user, "toolchain", "list")
    assert not (user.folder / "ran").exists()


@pytest.mark.skipif(SANITIZED, reason="the sanitizer needs its address space")
def test_too_little_memory(user):
    spikes = ["sh", "-c", 'yes "1 1" | "$@"', "sh"]
    result = capped(user, "compare", "--spikes", "-", "one", memory_mib=64, before=spikes)
    assert "out of memory" in result.stderr
    no_room_for_threads = ["prlimit", f"--stack={4 << 30}"]
    assert "gcc@" in capped(user, "toolchain", "list", before=no_room_for_threads).stdout


def twice_at_once(user, *line):
    runs = [start(user, *line), start(user, *line)]
    outputs = [run.communicate(timeout=SECONDS) for run in runs]
    assert outputs[0][0] and outputs[1][0], outputs
    return [run.returncode for run in runs]


def test_two_runs_share_a_store_and_a_page(user, channel):
    build = f"--build=echo built >{channel.path}; sleep 0.3"
    # In the project, the first run's page could count as a change by the time that the second one looks.
    page = user.tmp / "page.html"
    assert twice_at_once(user, "matrix", build, f"--html={page}") == [0, 0]
    assert channel.lines() == ["built"]
    assert page.read_text().count("</html>") == 1


def test_two_builds_into_one_folder_take_turns(user):
    compiler = script(
        user.home / "g++",
        'case "$*" in *main.cpp*) mkdir ~/busy || touch ~/met; sleep 0.1; rmdir ~/busy; esac\nexec g++ "$@"',
    )
    user.env["XDG_CACHE_HOME"] = "/dev/null"
    line = ["validate", "--toolchain", compiler, "--suite=suite", "--only=site", "-j1", "--build-only=built"]
    assert twice_at_once(user, *line) == [0, 0]
    assert not (user.home / "met").exists()
    assert capped(user, "validate", "--run-only=built").returncode == 0


def test_an_installation_that_fails_does_not_remove_anothers(user):
    installer = (
        'if mkdir ~/first; then sleep 0.6; exit 1; fi\nmkdir -p "$4/bin" "$4/conda-meta"; touch "$4/bin/g++"'
    )
    user.env["PATH"] = f"{script(user.tmp / 'micromamba', installer).parent}:/usr/bin:/bin"
    runs = [start(user, "toolchain", "install", "gcc@9") for _ in range(2)]
    assert sorted(run.wait(SECONDS) for run in runs) == [0, 1]
    assert (user.home / ".local/share/warpmend/toolchains/gcc-9/bin/g++").exists()


def hanging(channel):
    return f"trap '' TERM INT; echo $$ >{channel.path}; exec sleep 999"


def assert_nothing_is_left(user, channel):
    assert channel.lines()
    assert not any(Path("/proc", pid).exists() for pid in channel.lines())
    assert not list(user.tmp.iterdir())


@pytest.mark.parametrize(
    "line",
    [
        ["fix", "--gpu=80", "--timeout=0.3", "--", "cc", "-c", "a.c"],
        ["matrix", "--time-limit=0.3", "--build=cc -c a.c"],
    ],
    ids=lambda line: line[0],
)
def test_a_compiler_that_hangs_in_a_build(user, channel, line):
    user.env["PATH"] = f"{script(user.home / 'bin/cc', hanging(channel)).parent}:/usr/bin:/bin"
    result = capped(user, *line)
    assert (result.returncode, "after" in result.stdout) == (1, True)
    assert_nothing_is_left(user, channel)


@pytest.mark.parametrize(
    "line",
    [["doctor"], ["validate"], ["matrix", "--build=nvcc"], [*BISECT, "--build=nvcc"]],
    ids=lambda line: line[0],
)
def test_ctrl_c_under_a_compiler_that_hangs(user, channel, line):
    user.env["PATH"] = f"{script(user.home / 'bin/nvcc', hanging(channel)).parent}:/usr/bin:/bin"
    run = start(user, *line)
    assert wait_until(channel.lines, SECONDS)
    run.send_signal(signal.SIGINT)
    assert "interrupted" in run.communicate(timeout=15)[1]
    assert run.returncode == -signal.SIGINT
    assert_nothing_is_left(user, channel)


def test_ctrl_c_while_waiting_for_input(user):
    with start(user, "explain", stdin=subprocess.PIPE) as run:
        run.send_signal(signal.SIGINT)
        assert run.wait(SECONDS) == -signal.SIGINT
