"""`trace` on programs that fault, hang, crash or vary, and on machines where it cannot work."""

import json
import signal
import subprocess

import pytest
from conftest import ROOT, WARPMEND, toolchain
from real_gpu import has_gpu
from report_schema import checked_report


def test_the_programs_streams_and_results_are_its_own(tracing):
    user = tracing.user
    plain = user.run(tracing.program, "plain_arithmetic").stdout
    assert user.warpmend("trace", "--", tracing.program, "plain_arithmetic").stdout.startswith(
        plain + "Clean"
    )
    result = user.warpmend("trace", "--json", "--", tracing.program, "own_exit_status", input="a line\n")
    assert (result.returncode, result.stderr) == (1, "read a line\n")
    assert json.loads(result.stdout)["program_exit"] == 7
    assert not list(user.tmp.iterdir())


@pytest.mark.parametrize(
    ("script", "status", "headline"),
    [
        ("{} own_exit_status", 1, "Cause   The program exited with status 7."),
        (
            "{} before_a_quiet_crash; exit $?",
            1,
            "Cause   The program exited with status 134. That is how a shell",
        ),
        (
            "{} before_a_quiet_crash | cat",
            3,
            "Unclear No NaN or failed kernel was found, but a process that used",
        ),
    ],
)
def test_a_program_that_failed_is_not_clean(tracing, script, status, headline):
    line = f"exec >/dev/null; {script.format(tracing.program)}"
    result = tracing.user.warpmend("trace", "--", "sh", "-c", line, input="")
    assert (result.returncode, result.stdout[: len(headline)]) == (status, headline)


@pytest.mark.parametrize(
    ("variables", "options", "status", "label", "outcome"),
    [
        ({"DEVICE_CODE": "absent"}, (), 3, "Unclear", "could-not-tell"),
        ({"REFUSE_SCANS": "1"}, (), 3, "Unclear", "could-not-tell"),
        ({}, ("--from", "3"), 0, "Partial", "partial"),
    ],
)
def test_what_was_not_watched_is_in_the_headline(simulated, variables, options, status, label, outcome):
    simulated.user.env |= variables
    case = "plain_arithmetic" if options else "in_fp32"
    line = f"exec {simulated.program} {case} >/dev/null"
    result = simulated.user.warpmend("trace", *options, "--", "sh", "-c", line)
    assert (result.returncode, result.stdout.split()[0]) == (status, label)
    assert simulated.report(case, *options)[1]["outcome"] == outcome


def test_runs_that_agree_are_not_clean_if_a_later_one_fails(simulated):
    line = f"{simulated.program} types_sharing_a_pool; mkdir once"
    status, report = simulated.user.report("trace", "--repeat", "2", "--", "sh", "-c", line)
    assert (status, report["doubts"]) == (3, ["a later run exited with status 1"])


def test_an_illegal_access_names_its_launch(tracing):
    (found,) = tracing.findings("illegal_access").values()
    assert (found["cause"], found["launch"]) == ("illegal-memory-access", 1)
    assert "exited with status 0" in found["summary"]
    command = f"compute-sanitizer --kernel-name kne=_Z9write_farPfm {tracing.program} illegal_access"
    assert found["remedies"][0]["command"].replace("'", "") == command


def test_an_ignored_launch_failure_names_its_kernel(tracing):
    _, report = tracing.report("refused_launch")
    (found,) = report["findings"]
    assert (found["cause"], found["severity"]) == ("launch-config", "error")
    assert (found["kernel"], found["launch"], report["launches"]) == ("root_in_place(float*)", 1, 2)


def test_a_kernel_that_would_trip_a_watchdog(tracing):
    (found,) = tracing.findings("slow_kernel").values()
    assert (found["cause"], found["severity"], found["kernel"]) == (
        "launch-timeout",
        "warning",
        "take_long(float*)",
    )


def test_timeout_names_the_hung_kernel(tracing):
    status, report = tracing.report("endless_kernel", "--timeout", "8")
    found = report["findings"][0]
    assert (status, report["program_exit"], found["rule"], found["launch"]) == (
        1,
        None,
        "kernel-did-not-end",
        1,
    )
    assert found["kernel"].startswith("wait_for_flag(")


def test_ctrl_c_gives_the_report_so_far(tracing):
    command = [WARPMEND, "trace", "--json", "--", tracing.program, "endless_kernel"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    with subprocess.Popen(command, env=tracing.user.env, text=True, **pipes) as process:
        assert process.stderr.readline() == "waiting\n"
        process.send_signal(signal.SIGINT)
        report = checked_report("trace", process.communicate(timeout=60)[0])
    assert process.returncode == -signal.SIGINT
    assert report["findings"][-1]["rule"] == "program-stopped"
    assert report["launches"] >= 1
    assert not list(tracing.user.tmp.iterdir())


def test_a_crash_gives_the_last_call_and_the_libraries(tracing):
    _, report = tracing.report("before_a_crash")
    assert [finding["rule"] for finding in report["findings"]] == ["first-nan", "program-crashed"]
    assert (report["program_exit"], report["last_cuda_call"]) == (134, "cuCtxSynchronize")
    assert any("/libcuda.so" in library for library in report["cuda_libraries"])


@pytest.mark.parametrize(
    ("case", "rule", "severity", "launch"),
    [
        ("rounding_differs", "rounding-difference", "warning", 1),
        ("race", "gross-difference", "error", 1),
        ("order_differs", "difference-of-order", "warning", 0),
        ("seed_differs", "inputs-differ", "warning", 0),
    ],
)
def test_repeat_names_the_first_launch_that_differs(tracing, case, rule, severity, launch):
    (found,) = tracing.findings(case, "--repeat", "3").values()
    assert (found["cause"], found["rule"]) == ("nondeterminism", rule)
    assert (found["severity"], found["launch"]) == (severity, launch)


@pytest.mark.parametrize("case", ["types_sharing_a_pool", "behind_a_table"])
def test_repeat_is_silent_where_runs_agree(tracing, case):
    _, report = tracing.report(case, "--repeat", "3")
    assert "nondeterminism" not in [finding["cause"] for finding in report["findings"]]
    assert (report["runs"], report["notes"][-1].endswith("in all 3 runs.")) == (3, True)


@pytest.mark.parametrize(
    ("variable", "cause"), [("NO_GPU", "no-device"), ("CUDA_DISABLE_PTX_JIT", "log-incomplete")]
)
def test_where_nothing_can_be_watched(simulated, variable, cause):
    simulated.user.env[variable] = "1"
    status, report = simulated.report("in_fp32")
    assert (status, report["findings"][0]["cause"]) == (3, cause)
    assert report["findings"][0]["remedies"]
    assert (variable in "".join(report["unwatched"])) == (cause == "log-incomplete")


def test_a_program_that_never_reaches_the_tracer(simulated):
    status, report = simulated.user.report("trace", "--", "true")
    assert (status, report["findings"][0]["rule"]) == (3, "tracer-not-reached")


def test_a_kernel_whose_parameters_are_unknown_is_listed(simulated):
    simulated.user.env["DEVICE_CODE"] = "absent"
    (gap,) = simulated.report("in_fp32")[1]["unwatched"]
    assert "root<float>" in gap


def test_without_cupti_an_old_runtimes_refusals_are_listed(simulated):
    simulated.user.env |= {"OLD_RUNTIME": "1", "WARPMEND_SYSTEM_ROOT": str(simulated.user.home)}
    status, report = simulated.report("plain_arithmetic")
    (gap,) = report["unwatched"]
    assert (status, report["outcome"], "CUPTI" in gap) == (0, "partial", True)


def test_scans_that_the_driver_refuses_are_listed_and_hold_nothing_up(simulated):
    simulated.user.env["REFUSE_SCANS"] = "1"
    _, report = simulated.report("after_many_launches")
    (gap,) = report["unwatched"]
    assert (report["program_exit"], "refused a scan" in gap) == (0, True)


def test_without_a_driver(user):
    if has_gpu():
        pytest.skip("this machine has a driver")
    status, report = user.report("trace", "--", "true")
    assert (status, report["findings"][0]["cause"]) == (3, "no-device")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "name the program"),
        (("--", "./absent"), "cannot run ./absent"),
        (("--type", "fp8", "--", "true"), "--type takes"),
        (("--repeat", "1", "--", "true"), "--repeat takes"),
        (("--every", "0", "--", "true"), "--every takes"),
        (("--dump", "/dev/null/x", "--", "true"), "/dev/null/x"),
    ],
)
def test_bad_usage(simulated, arguments, message):
    result = simulated.user.warpmend("trace", *arguments)
    assert (result.returncode, message in result.stderr) == (2, True)


def test_the_scan_kernel_is_current_and_old_enough(user):
    carried = ROOT / "agents/trace/scan.ptx"
    made = user.run(ROOT / "tools/make_scan_ptx", toolchain("cuda-12.1") / "bin/nvcc").stdout
    assert made == carried.read_text(), "regenerate it with tools/make_scan_ptx"
    for version, target in (("12.1", "sm_50"), ("13.2", "sm_120")):
        assert (
            user.run(toolchain(f"cuda-{version}") / "bin/ptxas", f"-arch={target}", carried).returncode == 0
        )
