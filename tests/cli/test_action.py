"""action.yml, run as GitHub's runner would run its one step."""

import json
import re

import pytest
from conftest import ROOT, WARPMEND

FAILURE = "nvcc fatal   : Unsupported gpu architecture 'compute_35'"


def run_action(user, **inputs):
    action = pytest.importorskip("yaml").safe_load((ROOT / "action.yml").read_text())
    assert inputs.keys() <= action["inputs"].keys()
    (step,) = action["runs"]["steps"]
    env = user.env | {"GITHUB_ACTION_PATH": str(ROOT), "RUNNER_TEMP": str(user.tmp)}
    env |= {"GITHUB_STEP_SUMMARY": str(user.home / "summary"), "GITHUB_OUTPUT": str(user.home / "output")}
    for name, expression in step["env"].items():
        env[name] = inputs.get(re.fullmatch(r"\$\{\{ inputs\.(\w+) }}", expression)[1], "")
    return user.run(step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"], env=env)


@pytest.fixture
def runner(user):
    user.env["PATH"] = f"{WARPMEND.parent}:{user.env['PATH']}"
    return user


def test_a_failed_step_is_explained_and_keeps_its_status(runner):
    result = run_action(runner, run=f'echo building\nprintf %s "{FAILURE}" >&2\n(exit 7)\necho not reached')
    assert result.returncode == 7
    assert result.stdout.startswith(f"building\n{FAILURE}\n::error")
    assert "compute_35" in (runner.home / "summary").read_text()
    name, path = (runner.home / "output").read_text().strip().split("=")
    with open(path) as report:
        assert (name, json.load(report)["findings"][0]["cause"]) == ("report", "arch-removed")


def test_a_log_without_a_known_error_still_gets_a_summary(runner):
    assert run_action(runner, run="echo step 1; exit 7").returncode == 7
    assert "No error was recognised" in (runner.home / "summary").read_text()


def test_a_passing_step_needs_no_warpmend(user):
    result = run_action(user, run=f'echo "{FAILURE}"', package="absent.whl")
    assert (result.returncode, result.stdout) == (0, FAILURE + "\n")


def test_a_saved_log_is_explained_and_its_name_stays_text(runner):
    name = "-$(touch pwned) 'a'.log"
    (runner.folder / name).write_text(FAILURE, encoding="utf-16")
    result = run_action(runner, log=name, gpu="RTX 3090")
    assert (result.returncode, result.stdout[:7]) == (0, "::error")
    assert not (runner.folder / "pwned").exists()


def test_a_failed_installation_does_not_hide_the_status(user):
    result = run_action(user, run="exit 5", package="absent.whl")
    assert result.returncode == 5
    assert "::warning::warpmend could not be installed" in result.stdout


@pytest.mark.parametrize("inputs", [{}, {"run": "true", "log": "a.log"}, {"log": "absent.log"}])
def test_bad_inputs_fail_the_step(runner, inputs):
    result = run_action(runner, **inputs)
    assert result.returncode == 2
    assert "::warpmend" in result.stdout
