"""`trace` on what only a real GPU shows: streams, graphs, other runtimes and frameworks."""

import importlib.util
import shlex
import shutil
import sys

import pytest
from real_gpu import use_gpu
from trace_programs import FAULTS, FAULTS_ON_GPU_ONLY, SOUND_ON_GPU_ONLY, SOURCES, Fault, unwatched_buffers

FRAMEWORKS = SOURCES / "frameworks.py"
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


@pytest.mark.parametrize("case", SOUND_ON_GPU_ONLY)
def test_a_sound_program_is_clean_and_prints_the_same(tracing_with, case):
    tracing = tracing_with("static")
    plain = tracing.user.run(tracing.program, case).stdout
    result = tracing.user.warpmend("trace", "--", tracing.program, case)
    assert (result.returncode, result.stdout.startswith(plain + SOUND_ON_GPU_ONLY[case])) == (0, True), (
        result.stdout
    )


def test_the_sanitizer_line_finds_the_access(tracing_with):
    tracing = tracing_with("static")
    if not shutil.which("compute-sanitizer"):
        pytest.skip("needs compute-sanitizer")
    (found,) = tracing.findings("illegal_access").values()
    assert (
        "Invalid __global__ write" in tracing.user.run(*shlex.split(found["remedies"][0]["command"])).stdout
    )


def trace_python(user, case, *options):
    use_gpu(user)
    if not importlib.util.find_spec(case.split("_")[0]):
        pytest.skip(f"needs {case.split('_')[0]}")
    user.env |= {"OMP_NUM_THREADS": "1", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    status, report = user.report("trace", *options, "--", sys.executable, FRAMEWORKS, case)
    assert (report["program_exit"], unwatched_buffers(report)) == (0, [])
    return status, report


@pytest.mark.parametrize("case", ["torch_training", "torch_integers", "torch_repeated_values"])
def test_sound_pytorch_programs_are_clean(user, case):
    status, report = trace_python(user, case)
    assert status == 0, report
    assert report["watched_launches"] > 100


@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
def test_a_nan_planted_in_a_pytorch_model(user, precision):
    found = trace_python(user, f"torch_{precision}", "--second-run=always")[1]["findings"][0]
    assert "log_kernel_cuda" in found["kernel"]
    assert (found["index"], found["type"]) == (5 * 128 + 7, precision)
    assert -1 in [given["at_index"] for given in found["inputs"]]
    assert "is made here" in FRAMEWORKS.read_text().splitlines()[found["stack"][0]["line"] - 1]


@pytest.mark.parametrize(
    ("case", "kernels", "index"),
    [
        ("torch_matrix_product", ("nvjet", "gemm"), 3 * 512 + 9),
        ("torch_graph", ("sqrt_kernel",), 33),
        ("cupy_logarithm", ("cupy_log",), 123),
        ("jax_logarithm", ("log",), 77),
    ],
)
def test_a_nan_in_a_library(user, case, kernels, index):
    found = trace_python(user, case)[1]["findings"][0]
    assert any(kernel in found["kernel"] for kernel in kernels), found
    assert found["index"] == index
