"""`trace` beside the plain run, compute-sanitizer and the frameworks' own checks for NaN.

Needs a GPU with 40 GiB that nothing else uses, and nvcc on PATH.
Kernels and steps are timed inside the program, after three to warm up. The cost of starting is shown apart.
"""

import importlib.util
import json
import shutil
import sys
import tempfile
from pathlib import Path

from measure import ROOT, WARPMEND, Arguments, Figures, has_gpu_and_nvcc, timed, watched_peak_megabytes

TRACE: Arguments = [WARPMEND, "trace", "--"]
# The kind, its launches, and the most that tracing may multiply its time by.
WORKLOADS = [
    ("compute", 500, 1.05),
    ("short-compute", 2000, 1.05),
    ("memory", 1000, 1.4),
    ("in-place", 1000, 1.8),
    ("launch", 50_000, 2),
    ("changing-launch", 50_000, 2),
    ("arena", 5000, 5),
]
SANITIZER_SHARE = 50

PYTHON: Arguments = [sys.executable, ROOT / "bench/trace_training.py"]
EXPANDABLE: Arguments = ["env", "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True"]
# The name, the framework, the program, its word for the framework's own check, and the most for tracing.
TRAINING: list[tuple[str, str, Arguments, str, float]] = [
    ("small transformer", "torch", [*PYTHON, "transformer", "256", "4", "4"], "anomaly", 1.3),
    ("medium transformer", "torch", [*PYTHON, "transformer", "1024", "8", "32"], "anomaly", 1.3),
    ("large transformer", "torch", [*PYTHON, "transformer", "2048", "12", "32"], "anomaly", 1.3),
    (
        "medium transformer, expandable",
        "torch",
        [*EXPANDABLE, *PYTHON, "transformer", "1024", "8", "32"],
        "",
        1.3,
    ),
    ("decoding", "torch", [*PYTHON, "decoding"], "", 2),
    ("JAX", "jax", [*PYTHON, "jax"], "debug_nans", 2),
]


def measured(*command: str | Path | int) -> dict[str, float]:
    run = timed([str(word) for word in command])
    if run.status != 0:
        sys.exit(f"{command} failed: {run.output.decode()}")
    line = next(line for line in run.output.splitlines() if line.startswith(b"{"))
    return {"wall": run.seconds, **json.loads(line)}


def add_overheads(figures: Figures, program: Path) -> None:
    for kind, launches, limit in WORKLOADS:
        plain, traced = measured(program, kind, launches), measured(*TRACE, program, kind, launches)
        ratio = traced["seconds_each"] / plain["seconds_each"]
        text = f"{ratio:.2f}"
        if shutil.which("compute-sanitizer"):
            checked = measured("compute-sanitizer", program, kind, launches // SANITIZER_SHARE)
            text += f" (compute-sanitizer: {checked['seconds_each'] / plain['seconds_each']:.1f})"
        figures.add(f"Time over the plain run, {kind}", text, f"at most {limit}", ratio <= limit)
    extra = measured(*TRACE, program, "launch", 1)["wall"] - measured(program, "launch", 1)["wall"]
    figures.add("Time added to the start of a program", f"{extra:.2f} s")


def add_bandwidth_and_memory(figures: Figures, program: Path) -> None:
    copy, scan = measured(program, "copy", 300), measured(*TRACE, program, "scan", 300)
    # A copy moves each byte twice.
    rate, copy_rate = scan["bytes"] / scan["seconds_each"], 2 * copy["bytes"] / copy["seconds_each"]
    text = f"{rate / copy_rate:.0%} ({rate / 1e12:.2f} TB/s)"
    figures.add("The scan's bandwidth over a copy's", text, "at least 80%", rate >= 0.8 * copy_rate)
    extra = (scan["gpu_used"] - copy["gpu_used"]) / (3 * scan["bytes"])
    figures.add("Extra GPU memory, over 3 GiB that are all written", f"{extra:.1%}", "under 5%", extra < 0.05)

    peaks = []
    for launches in (100_000, 1_000_000):
        peak, output = watched_peak_megabytes([*TRACE, program, "launch", str(launches)])
        peaks.append(peak)
    growth = json.loads(output.splitlines()[0])["host_growth_kb"] / 1000
    text = f"{growth:.1f} MB in the program, {peaks[1] - peaks[0]:.1f} MB in warpmend"
    flat = max(growth, peaks[1] - peaks[0]) < 2
    figures.add("Host memory gained from 100,000 launches to a million", text, "under 2 MB", flat)


def add_training(figures: Figures) -> None:
    for name, framework, program, own_check, limit in TRAINING:
        if not importlib.util.find_spec(framework):
            continue
        plain, traced = measured(*program), measured(*TRACE, *program)
        seconds = plain["seconds_each"]
        ratio = traced["seconds_each"] / seconds
        text = f"{ratio:.2f} ({seconds * 1000:.2f} ms a step untraced"
        if own_check:
            text += f"; {own_check}: {measured(*program, own_check)['seconds_each'] / seconds:.2f}"
        figures.add(f"Time over the plain run, {name}", text + ")", f"at most {limit}", ratio <= limit)
        if used := plain["gpu_used"]:
            extra = traced["gpu_used"] / used - 1
            text = f"{extra:.1%} of {used / 2**30:.1f} GiB"
            figures.add(f"Extra GPU memory, {name}", text, "under 5%", extra < 0.05)


def main() -> int:
    if not has_gpu_and_nvcc():
        print("Skipped: needs a GPU, and nvcc on PATH.")
        return 0
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "trace_kernels"
        source = ROOT / "bench/trace_kernels.cu"
        if timed(["nvcc", "-O2", "-std=c++17", "-arch=native", source, "-o", program]).status:
            sys.exit(f"{source} does not build")
        figures = Figures()
        add_overheads(figures, program)
        add_bandwidth_and_memory(figures, program)
    add_training(figures)
    return figures.status


if __name__ == "__main__":
    sys.exit(main())
