"""`trace` on what only a real GPU shows: threads, other runtimes, and the line inside a kernel."""

import shlex
import shutil

import pytest
from trace_programs import FAULTS, FAULTS_ON_GPU_ONLY, SOURCES, Fault, marked_line, source_of

BY_NAME = {fault.case: fault for fault in FAULTS + FAULTS_ON_GPU_ONLY}


@pytest.mark.parametrize("fault", FAULTS_ON_GPU_ONLY, ids=lambda fault: fault.case)
def test_the_kernel_launch_and_element_are_named(tracing_with, fault):
    tracing_with("static").check(fault)


@pytest.mark.parametrize("build", ["shared", "linked", "debug", "cubin"])
@pytest.mark.parametrize("case", ["in_fp16", "behind_a_struct", "in_a_built_graph"])
def test_other_builds(tracing_with, build, case):
    tracing_with(build).check(BY_NAME[case], with_source=False)


@pytest.mark.parametrize("build", ["shared", "linked", "cubin"])
def test_other_runtimes_refuse_a_launch(tracing_with, build):
    (found,) = tracing_with(build).findings("refused_launch").values()
    assert (found["cause"], found["kernel"]) == ("launch-config", "root_in_place(float*)")


def test_a_nested_launch_is_blamed_on_its_parent(tracing_with):
    tracing_with("linked").check(Fault("in_a_nested_launch", "parent", 0, 0, 500))


def test_threads_that_launch_at_once(tracing_with):
    status, report = tracing_with("static").report("many_threads")
    assert (status, report["outcome"], report["watched_launches"]) == (0, "clean", 12000)


def test_a_tight_loop_does_not_wait_for_the_gpu(tracing_with):
    status, report = tracing_with("static").report("launches_behind_a_gate")
    assert (status, report["program_exit"]) == (0, 0)


@pytest.mark.parametrize("build", ["static", "lines"])
def test_the_line_inside_a_kernel_and_its_operands(tracing_with, build):
    found = tracing_with(build).findings("inside_a_kernel")["first-nan"]
    assert source_of(found) == marked_line(SOURCES / "survival.cuh", "The kernel's NaN")
    assert (found["instruction"]["opcode"], found["instruction"]["operands"]) == ("sqrt.rn.f32", [-0.25])


def test_the_sanitizer_line_finds_the_access(tracing_with):
    tracing = tracing_with("static")
    if not shutil.which("compute-sanitizer"):
        pytest.skip("needs compute-sanitizer")
    (found,) = tracing.findings("illegal_access").values()
    assert (
        "Invalid __global__ write" in tracing.user.run(*shlex.split(found["remedies"][0]["command"])).stdout
    )
