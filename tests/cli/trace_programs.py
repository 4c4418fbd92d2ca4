"""The programs that `trace` is tested on, on a real or the simulated GPU, and what is wrong in each.

WARPMEND_TEST_BINARIES names a folder that keeps those for a real GPU.
"""

import fcntl
import os
import re
from dataclasses import dataclass
from pathlib import Path

from conftest import ROOT, toolchain
from device_binaries import nvcc, run_tool
from real_gpu import use_gpu

SOURCES = Path(__file__).parent / "sources/trace"


@dataclass(frozen=True)
class Fault:
    case: str
    kernel: str
    launch: int
    argument: int | None
    index: int
    type: str = "fp32"
    source: str = "signature"


FAULTS = [
    Fault("in_fp32", "root<float>", 1, 1, 1234),
    Fault("in_fp64", "root<double>", 1, 1, 77, "fp64"),
    Fault("in_fp16", "root<__half>", 1, 1, 1001, "fp16"),
    Fault("in_bf16", "root<__nv_bfloat16>", 1, 1, 4094, "bf16"),
    Fault("in_a_vector", "normalise", 0, 0, 300),
    Fault("behind_a_struct", "through_struct", 0, 1, 55, source="device-code"),
    Fault("behind_bytes", "through_bytes", 0, 1, 900, "fp64", "device-code"),
    Fault("beside_integers", "place", 0, 1, 2000, source="device-code"),
    Fault("in_a_pool", "root<float>", 2, 1, 17),
    Fault("among_stale_nans", "root<float>", 2, 1, 400),
    Fault("at_an_odd_address", "root<__half>", 0, 1, 6, "fp16"),
    Fault("after_an_overflow", "grow", 1, 1, 99),
    Fault("of_one_point", "attract", 0, 1, 0),
    Fault("in_managed_memory", "root_in_place", 1, 0, 7),
    Fault("in_stream_ordered_memory", "root<float>", 2, 1, 8),
    Fault("behind_a_table", "through_table", 0, None, 10, source="contents"),
    Fault("in_the_last_of_many", "through_many", 0, 0, 5, source="contents"),
    Fault("in_a_child_process", "root<float>", 1, 1, 3),
    Fault("after_many_launches", "root_in_place", 20001, 0, 64),
    Fault("in_a_tight_loop", "root<float>", 3 * 1000 + 1, 1, 21),
    Fault("before_a_crash", "root<float>", 1, 1, 5),
    Fault("among_streams", "root<float>", 2, 1, 9),
    Fault("in_a_graph_replay", "root<float>", 7, 1, 40),
    Fault("in_an_updated_graph", "root_in_place", 1, 0, 41),
    Fault("in_an_updated_child_graph", "root_in_place", 2, 0, 44),
    Fault("after_a_harmless_nan", "logarithm", 2, 1, 60),
    Fault("nan_that_is_rounded", "root<float>", 0, 1, 7),
    Fault("nan_that_is_compared", "root<float>", 0, 1, 7),
    Fault("of_a_whole_mask", "ratio", 1, 2, 0),
]
FAULTS_ON_GPU_ONLY = [
    Fault("in_a_thread", "root_in_place", 1, 0, 12),
    Fault("in_a_built_graph", "root_in_place", 3, 0, 42),
    Fault("in_a_graphs_own_memory", "root<float>", 0, 1, 43),
    Fault("across_mappings", "root<float>", 0, 1, 3000),
    Fault("through_the_driver", "packed", 0, 1, 66, source="device-code"),
    Fault("in_a_variable", "fill_table", 0, None, 88, source="device-code"),
    Fault("after_a_reset", "root_in_place", 1, 0, 19),
    Fault("at_the_end_of_a_large_buffer", "root<float>", 2, 1, (200 << 20) - 3),
]
SOUND = [
    "plain_arithmetic",
    "integers_that_spell_nan",
    "integers_in_structs",
    "integers_behind_bytes",
    "integers_in_a_vector",
    "integers_from_the_host",
    "stale_memory",
    "output_filled_with_nan",
    "masked_softmax",
    "types_sharing_a_pool",
    "random_bits",
    "nan_that_is_discarded",
    "nan_that_is_passed_over",
    "nan_that_is_counted",
    "mask_that_is_fetched",
    "streams_ordered_by_an_event",
    "streams_ordered_by_the_host",
    "streams_ordered_by_default",
]

# For each build, the toolkit and the flags. The last has no PTX, as libraries often do not.
BUILDS = {
    "static": ("12.1", "-arch=sm_90", "-g", "-lineinfo"),
    "shared": (
        "12.9",
        "-arch=sm_90",
        "-cudart=shared",
        "--default-stream=per-thread",
        "-Xlinker=-rpath=$ORIGIN",
    ),
    "linked": ("12.4", "-arch=sm_90", "-rdc=true"),
    "debug": ("12.4", "-arch=sm_90", "-G"),
    "lines": ("13.2", "-gencode=arch=compute_90,code=sm_90", "-lineinfo"),
    "cubin": ("13.2", "-gencode=arch=compute_90,code=sm_90"),
}


def built_once(target, build):
    """Tests run in several processes."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with Path(f"{target}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not target.exists():
            build(Path(f"{target}.part"))
            Path(f"{target}.part").rename(target)
    return target


def gpu_program(folder, build):
    version, *flags = BUILDS[build]

    def compile_to(output):
        # These toolkits come without the driver's stub library.
        stub, source = output.with_suffix(".so"), output.with_suffix(".c")
        calls = set(re.findall(r"\b(cu[A-Z]\w+)\(", (SOURCES / "gpu_only.cuh").read_text()))
        source.write_text(
            "".join(f"void {call}{end}() {{}}" for call in calls for end in ("", "_v2", "_ptsz"))
        )
        run_tool("gcc", "-shared", source, "-Wl,-soname,libcuda.so.1", "-o", stub, cwd=SOURCES)
        nvcc(version, "-std=c++17", *flags, SOURCES / "cases.cu", stub, "-o", output, cwd=SOURCES)
        if build == "shared":
            runtime = next(toolchain(f"cuda-{version}").rglob("libcudart.so.12"))
            (output.parent / runtime.name).write_bytes(runtime.read_bytes())

    return built_once(Path(os.environ.get("WARPMEND_TEST_BINARIES", folder)) / f"trace_{build}", compile_to)


def simulation(folder, as_library=False):
    headers = next(toolchain("cuda-12.4").rglob("cuda_runtime_api.h")).parent

    def gcc(*arguments):
        return lambda output: run_tool("g++", "-std=c++20", *arguments, "-o", output, cwd=SOURCES)

    library = ("-O2", "-shared", "-fPIC", "-Wl,-Bsymbolic,-soname,libcuda.so.1", f"-I{ROOT}/agents")
    built_once(folder / "libcuda.so.1", gcc(*library, "simulated_gpu.cpp"))
    program = ("-g", f"-I{headers}", "-xc++", "cases.cu")
    if as_library:
        return built_once(folder / "libcases.so", gcc("-shared", "-fPIC", *program))
    return built_once(folder / "cases", gcc("-rdynamic", *program))


def device_code(folder, version="12.4", target="-arch=sm_80"):
    def compile_to(output):
        nvcc(version, "-std=c++17", "-fatbin", target, "cases.cu", "-o", output, cwd=SOURCES)

    return built_once(folder / f"{version}{target}.fatbin".replace(",", ""), compile_to)


class Tracing:
    def __init__(self, user, folder, build):
        self.user, self.folder = user, folder
        if build == "simulated":
            self.program = simulation(folder)
            user.env |= {"LD_LIBRARY_PATH": str(folder), "DEVICE_CODE": str(device_code(folder))}
        else:
            use_gpu(user)
            self.program = gpu_program(folder, build)

    def report(self, case, *options):
        return self.user.report("trace", *options, "--", self.program, case, input="")

    def findings(self, case, *options):
        """By rule, after checking that the exit status agrees with them."""
        status, report = self.report(case, *options)
        has_error = any(finding["severity"] == "error" for finding in report["findings"])
        doubted = any(finding["rule"] == "nan-or-integer" for finding in report["findings"])
        assert status == (1 if has_error else 3 if doubted else 0), report
        return {finding["rule"]: finding for finding in reversed(report["findings"])}

    def check(self, fault, with_source=True):
        status, report = self.report(fault.case)
        assert status == 1, report
        found = report["findings"][0]
        assert found["cause"] == "non-finite-result"
        assert f" {fault.kernel}(" in f" {found['kernel']}("
        assert place_of(found) == (fault.launch, fault.argument, fault.index)
        assert found["type"] == fault.type
        assert not with_source or found["type_source"] == fault.source
        assert not unwatched_buffers(report)


def unwatched_buffers(report):
    """What is listed as unwatched, but for what any program with streams, pools or libraries gets."""
    usual = ("side by side", "far past a pointer", "without PTX")
    return [gap for gap in report["unwatched"] if not any(words in gap for words in usual)]


def marked_line(file, mark):
    """As a finding's `source` gives the only line of the file that has `mark`."""
    (number,) = (
        number
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if re.search(rf"{re.escape(mark)}(?!\w)", line)
    )
    return file.name, number


def source_of(finding):
    return Path(finding["source"]["file"]).name, finding["source"]["line"]


def place_of(finding):
    return finding.get("launch"), finding.get("argument"), finding.get("index")
