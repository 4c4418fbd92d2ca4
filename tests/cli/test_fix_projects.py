"""Mends each broken project with real toolkits, and checks the answer without warpmend's help."""

import json
import re
import shutil

import pytest
from broken_project import CASES, BrokenProject
from conftest import TOOLCHAINS, toolchain


def can_run(user, artifact, gpu):
    # No one cuobjdump reads the cubins of every toolkit.
    readers = [toolchain(name) / "bin/cuobjdump" for name in ("cuda-12.4", "cuda-13.2")]
    listing = "".join(user.run(reader, "-lelf", "-lptx", artifact).stdout for reader in readers)
    want = int(gpu.removeprefix("sm_"))
    code = [(int(number), kind) for number, kind in re.findall(r"sm_(\d+)a?\.(cubin|ptx)", listing)]
    return any(have <= want and (kind == "ptx" or have // 10 == want // 10) for have, kind in code)


def check_report(case, report):
    assert report["outcome"] == case.get("outcome", "fixed")
    assert [finding["cause"] for finding in report["findings"]][: len(case["causes"])] == case["causes"]
    assert all(finding["evidence"] for finding in report["findings"])
    for text in case.get("says", []):
        assert text in json.dumps(report)
    remedies = [remedy for finding in report["findings"] for remedy in finding["remedies"]]
    for text in case.get("refuted", []):
        assert any(remedy["status"] == "refuted" and text in remedy["detail"] for remedy in remedies)
    assert report["command"] == case.get("command", report["command"])
    for part in case.get("command_has", []):
        assert part in report["command"]
    for part in case.get("command_lacks", []):
        assert part not in report["command"]


# Nearly all the time is the compilers', so the sanitized run takes every twelfth project.
@pytest.mark.parametrize(
    "file",
    [pytest.param(file, marks=[pytest.mark.release_only] if i % 12 else []) for i, file in enumerate(CASES)],
    ids=lambda file: file.stem,
)
@pytest.mark.sampled(3)
def test_project(user, tmp_path, file):
    project = BrokenProject(file, tmp_path, TOOLCHAINS)
    case = project.case
    for name in project.needs:
        toolchain(name)
    for program in case.get("programs", []):
        if not shutil.which(program):
            pytest.skip(f"needs {program}")
    project.check_out()
    project.prepare()
    user.env, user.folder = project.env, project.folder
    caches = {cache: cache.read_bytes() for cache in project.root.rglob("CMakeCache.txt")}

    result = user.warpmend(*project.fix_arguments())
    print(result.stdout, result.stderr)
    report = json.loads(result.stdout)
    check_report(case, report)
    assert result.returncode == (0 if report["outcome"] == "fixed" else 1)
    assert {name: (project.root / name).read_text() for name in case["files"]} == case["files"]
    assert caches == {cache: cache.read_bytes() for cache in caches}
    assert not list(user.tmp.iterdir())
    assert not list(user.home.rglob("kernels*-info"))
    if report["outcome"] != "fixed":
        return

    if case.get("works_in_place"):
        assert user.run("sh", "-c", report["command"]).returncode == 0
    project.check_out()
    built = user.run("sh", "-c", report["command"])
    assert built.returncode == 0, built.stdout + built.stderr
    assert can_run(user, project.root / case["artifact"], case["gpu"])
