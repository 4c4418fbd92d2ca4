"""`fix` against the two builds that it cannot avoid, the cost of capture, and warpmend's own memory.

It takes every third of the broken projects in tests/projects, in name order; with --all, every one.
"""

import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import ROOT, TIME_LIMIT, TOOLCHAINS, WARPMEND, Figures, timed, watched_peak_megabytes

sys.path.append(str(ROOT / "tests"))
from broken_project import CASES, BrokenProject

CAPTURE_ROUNDS = 10
CAPTURE_FILES = 6
LARGE_PROJECT_FILES = 50_000


def fix_ratio(file: Path, base: Path) -> float | None:
    project = BrokenProject(file, base, TOOLCHAINS)
    if project.case.get("outcome") == "no-fix":
        return None

    def seconds_and_output(command: list[str], prepared: bool) -> tuple[float, bytes]:
        project.check_out()
        if prepared:
            project.prepare()
        run = timed(command, project.folder, project.env)
        return run.seconds, run.output

    fix, report = seconds_and_output([str(WARPMEND), *project.fix_arguments()], prepared=True)
    failing, _ = seconds_and_output(["sh", "-c", project.case["build"]], prepared=True)
    mended, _ = seconds_and_output(["sh", "-c", json.loads(report)["command"]], prepared=False)
    print(f"{file.stem}: fix {fix:.1f} s, failing {failing:.1f} s, mended {mended:.1f} s", file=sys.stderr)
    return fix / (failing + mended)


def capture_overheads(base: Path, env: dict[str, str]) -> list[float]:
    """On small files, where the cost per process weighs most.

    Builds that take turns differ by a tenth on a shared machine, as do its processors. So the two share one
    processor at the same time, in equal slices. The time from the end of the plain build to the end of the
    captured one is then what capture adds, waiting included. Alone, the plain build takes half as long.
    """
    objects = " ".join(f"k{index}.o" for index in range(CAPTURE_FILES))
    build = ["make", "-B"]
    commands = {"plain": build, "captured": [str(WARPMEND), "fix", "--gpu", "sm_80", "--", *build]}
    for name in commands:
        (base / name).mkdir()
        (base / name / "Makefile").write_text(f"all: {objects}\n%.o: %.cu\n\tnvcc -arch=sm_80 -c $<\n")
        for index in range(CAPTURE_FILES):
            (base / name / f"k{index}.cu").write_text(f"__global__ void k(float* x) {{ *x += {index}; }}\n")

    def seconds(name: str) -> float:
        run = timed(["taskset", "-c", str(min(os.sched_getaffinity(0))), *commands[name]], base / name, env)
        if run.status != 0:
            sys.exit("the build for measuring capture failed")
        return run.seconds

    with ThreadPoolExecutor() as pool:
        pairs = [list(pool.map(seconds, commands)) for _ in range(CAPTURE_ROUNDS)]
    return [(captured - plain) / (min(plain, captured) / 2) for plain, captured in pairs]


def own_peak_megabytes(folder: Path, env: dict[str, str]) -> float:
    """Without its children, on a build that fails after 5,000 long compiler calls and 100 MB of output."""
    flags = " ".join(f"-I/some/long/include/folder/{index}" for index in range(60))
    (folder / "main.cu").write_text("__global__ void add(double* x) { atomicAdd(x, 1.0); }\nint main() {}\n")
    (folder / "build.sh").write_text(
        f"for i in $(seq 5000); do gcc -dumpversion {flags} -c f$i.c; done\n"
        "yes 'a line of chatter from the build' | head -c 100000000\n"
        "nvcc main.cu\n"
    )
    command = [str(WARPMEND), "fix", "--budget", "10m", "--gpu", "sm_80", "--", "sh", "build.sh"]
    return watched_peak_megabytes(command, folder, env)[0]


def seconds_to_first_trial(folder: Path, env: dict[str, str]) -> tuple[float, float, str]:
    """The wait for the first whole trial, less the user's own build; a plain copy's time; the sandbox."""
    project = folder / "project"
    for index in range(LARGE_PROJECT_FILES):
        source = project / f"part{index // 100}/file{index}.cpp"
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(f"int value{index};\n")
    (project / "main.cpp").write_text("int main() { return uint8_t(0); }\n")
    (project / "build.sh").write_text(
        "date +at=%s.%N; g++ main.cpp; status=$?; date +at=%s.%N; exit $status\n"
    )
    subprocess.run("git init -q && git add .", shell=True, cwd=project, check=True, timeout=TIME_LIMIT)
    command = [str(WARPMEND), "fix", "-v", "--json", "--gpu", "sm_80", "--", "sh", "build.sh"]
    start = time.time()
    run = subprocess.run(command, cwd=project, env=env, check=True, capture_output=True, timeout=TIME_LIMIT)
    own_start, own_end, trial_start = map(float, re.findall(rb"(?m)^at=([\d.]+)", run.stderr)[:3])
    copying = timed(["cp", "-a", project, folder / "copy"]).seconds
    return trial_start - start - (own_end - own_start), copying, json.loads(run.stdout)["sandbox"]


def main() -> int:
    if not (TOOLCHAINS / "cuda-12.4").exists():
        print("Skipped: needs the toolchains that scripts/install-toolchains gets from conda-forge")
        return 0
    cases = CASES if "--all" in sys.argv else CASES[::3]
    figures = Figures()
    with tempfile.TemporaryDirectory() as name:
        folders = (Path(tempfile.mkdtemp(dir=name)) for _ in range(len(CASES) + 3))
        ratios = [ratio for file in cases if (ratio := fix_ratio(file, next(folders)))]
        median = statistics.median(ratios)
        figures.add(
            f"`fix` over one failing plus one mended build, median of {len(ratios)} projects",
            f"{median:.2f} (from {min(ratios):.2f} to {max(ratios):.2f})",
            "at most 2",
            median <= 2,
        )
        env = {"PATH": f"{TOOLCHAINS}/cuda-12.4/bin:/usr/bin:/bin", "HOME": name}
        overheads = capture_overheads(next(folders), env)
        mean = statistics.mean(overheads)
        margin = 2 * statistics.stdev(overheads) / math.sqrt(len(overheads))
        figures.add(
            "Time that capture adds to a passing build, with twice its standard error",
            f"{mean:.1%} ± {margin:.1%}",
            "under 3%",
            mean < 0.03,
        )
        peak = own_peak_megabytes(next(folders), env)
        figures.add("warpmend's own peak memory", f"{peak:.0f} MB", "under 100 MB", peak < 100)
        waiting, copying, sandbox = seconds_to_first_trial(next(folders), env)
        figures.add(
            f"Time to the first trial in a project of {LARGE_PROJECT_FILES:,} files, sandbox {sandbox}",
            f"{waiting:.2f} s, {waiting / copying:.2f} of a copy's",
            "under 2 s with an overlay",
            waiting < 2 or sandbox != "overlay",
        )
    return figures.status


if __name__ == "__main__":
    sys.exit(main())
