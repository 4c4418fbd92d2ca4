"""`trace` on PyTorch, CuPy and JAX, on a real GPU."""

import importlib.util
import os
import shutil
import sys

import pytest
from real_gpu import use_gpu
from trace_programs import SOURCES, marked_line, source_of, unwatched_buffers

FRAMEWORKS = SOURCES / "frameworks.py"
TORCHRUN = (
    sys.executable,
    "-m",
    "torch.distributed.run",
    "--standalone",
    "--local-addr=127.0.0.1",
    "--nproc-per-node=2",
)


def trace_python(user, case, *options, python=(sys.executable,)):
    """`case` is a function of the program, with its arguments."""
    use_gpu(user)
    if not importlib.util.find_spec(case.split("_")[0]):
        pytest.skip(f"needs {case.split('_')[0]}")
    user.env |= {"OMP_NUM_THREADS": "1", "XLA_PYTHON_CLIENT_MEM_FRACTION": "0.05"}
    user.env |= {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
    status, report = user.report("trace", *options, "--", *python, FRAMEWORKS, *case.split())
    assert (report["program_exit"], unwatched_buffers(report)) == (0, [])
    return status, report


def line_of(case):
    return marked_line(FRAMEWORKS, f"# here: {case.split()[0]}")


@pytest.mark.parametrize(
    "case",
    [
        "torch_training",
        "torch_integers",
        "torch_repeated_values",
        "torch_scaler",
        "torch_fused_scaler",
        "torch_own_scaler",
        "torch_filters",
        "torch_convolutions",
        "jax_training",
    ],
)
def test_a_sound_program_raises_no_alarm(user, case):
    status, report = trace_python(user, case)
    assert (status, [found for found in report["findings"] if found["severity"] != "note"]) == (0, [])
    assert report["watched_launches"] > 100


@pytest.mark.parametrize("precision", ["fp32", "bf16", "fp16"])
def test_a_nan_planted_in_a_pytorch_model(user, precision):
    found = trace_python(user, f"torch_{precision}")[1]["findings"][0]
    assert (source_of(found), found["operation"], found["type"]) == (line_of("planted"), "log", precision)
    assert (found["shape"], found["position"]) == ([32, 128], [5, 7])
    assert [(given["count"], given["at_index"]) for given in found["inputs"]] == [(32 * 128, -1)]


def test_the_nan_behind_a_grad_scalers_overflows(user):
    found, note = trace_python(user, "torch_after_scaler")[1]["findings"]
    assert source_of(found) == line_of("torch_after_scaler")
    assert (found["step"], found["module"], note["severity"]) == (20, "ModuleDict.head", "note")


@pytest.mark.parametrize(
    ("case", "rule", "more"),
    [
        ("torch_matrix_product", "infinite-result", {"operation": "matmul", "position": [3, 0]}),
        ("torch_graph", "first-nan", {"operation": "sqrt", "index": 33}),
        ("torch_backward", "infinity-before-nan", {"operation": "SqrtBackward0", "fate": "parameters"}),
        ("torch_through_copies", "first-nan", {"operation": "sqrt", "fate": "host"}),
        ("torch_from_host", "nan-from-host", {"position": [3, 5]}),
        ("torch_infinite_loss", "infinite-result", {"severity": "error", "position": [3, 7]}),
        ("torch_race", "stream-race", {"severity": "warning"}),
        ("torch_compiled", "first-nan", {"operation": "log"}),
        ("torch_compiled_product", "infinity-before-nan", {"operation": "mm"}),
        ("torch_scaler_in_vain", "infinity-before-nan", {"fate": "skipped-steps", "step": 0}),
        ("cupy_argmax", "first-nan", {"fate": "integers"}),
        ("jax_argmax", "first-nan", {"fate": "integers"}),
        ("jax_library_product float32", "infinity-before-nan", {"operation": "dot_general"}),
        ("jax_library_product bfloat16", "infinity-before-nan", {"operation": "dot_general"}),
        ("cupy_logarithm", "first-nan", {"index": 123}),
        ("jax_logarithm", "first-nan", {"operation": "log", "position": [0, 77]}),
    ],
)
def test_the_users_line_is_named(user, case, rule, more):
    found = trace_python(user, case)[1]["findings"][0]
    assert (found["rule"], source_of(found)) == (rule, line_of(case)), found
    assert {key: found.get(key) for key in more} == more


@pytest.mark.parametrize(
    "case", ["argmax", "accuracy", "ranking", "top", "black_image", "threshold", "compiled_argmax"]
)
def test_a_nan_that_only_decides_integers(user, case):
    status, report = trace_python(user, f"torch_{case}")
    found = report["findings"][0]
    assert (status, source_of(found), found.get("fate")) == (1, line_of("scores"), "integers")


def test_runs_that_agree_to_the_bit_raise_no_alarm(user):
    status, report = trace_python(user, "torch_scaler", "--repeat", "2")
    assert (status, report["notes"]) == (0, ["Every watched launch gave the same results in all 2 runs."])


def test_poison_under_the_caching_allocator(user):
    nan, unwritten = trace_python(user, "torch_unwritten", "--poison")[1]["findings"]
    assert (source_of(nan), unwritten["rule"]) == (line_of("torch_unwritten"), "read-of-unwritten-memory")


def errors_by_rank(report):
    return [(found["rank"], source_of(found)) for found in report["findings"] if found["severity"] == "error"]


@pytest.mark.parametrize("backend", ["gloo", "nccl"])
def test_the_rank_where_it_began(user, backend):
    report = trace_python(user, f"torch_ranks {backend}", python=TORCHRUN)[1]
    assert errors_by_rank(report) == [(1, line_of("torch_ranks"))], report["findings"]


def test_the_rank_under_mpi(user):
    if not (shutil.which("mpirun") and importlib.util.find_spec("mpi4py")):
        pytest.skip("needs mpirun and mpi4py")
    user.env |= {
        name: value for name, value in os.environ.items() if name.startswith(("OMPI_", "PMIX_", "HWLOC_"))
    }
    user.env |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    report = trace_python(user, "cupy_ranks", python=("mpirun", "-n", "2", sys.executable))[1]
    assert errors_by_rank(report) == [(1, line_of("cupy_ranks"))], report["findings"]


@pytest.mark.parametrize("backend", ["gloo", "nccl"])
def test_an_overflow_on_another_rank_raises_no_alarm(user, backend):
    status, report = trace_python(user, f"torch_data_parallel {backend}", python=TORCHRUN)
    assert (status, errors_by_rank(report)) == (0, []), report["findings"]
