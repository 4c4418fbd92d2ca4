"""`fix` ports old programs. Each checks its own numbers, traps included, where there is a GPU."""

import importlib.util
import json
import shutil
import sys
from pathlib import Path

import pytest
from conftest import ROOT, TOOLCHAINS, toolchain
from real_gpu import has_gpu, use_gpu
from sample_projects import snapshot, write

PROGRAMS = ROOT / "tests/projects/ports"
SYSTEM_TOOLKIT = Path("/usr/local/cuda")
# Each program's options, a header that only a whole toolkit has, and whether CUDA 12.1 must build it too.
CASES = {
    "textures": ("-Werror all-warnings", None, True),
    "runtime": ("-O3 -lnvToolsExt -lcuda", "nvtx3/nvToolsExt.h", False),
    "warps": ("", None, True),
    "warps_in_doubt": ("", None, True),
    "child_kernels": ("-rdc=true -lcudadevrt", None, True),
    "thrust_and_cub": ("", None, False),
    "sample_headers": ("", None, True),
    "sparse": ("-lcusparse", "cusparse.h", False),
    "convolution": ("-lcudnn", "cudnn.h", False),
}

pytestmark = pytest.mark.release_only


def use_toolkit(user, header=None):
    folders = (SYSTEM_TOOLKIT / "include", Path("/usr/include/x86_64-linux-gnu"))
    if header and not any((folder / header).exists() for folder in folders):
        pytest.skip(f"needs a toolkit with {header} in {SYSTEM_TOOLKIT}")
    toolkit = SYSTEM_TOOLKIT if header else toolchain("cuda-13.2")
    user.env |= {"PATH": f"{toolkit}/bin:/usr/bin:/bin", "WARPMEND_SYSTEM_ROOT": ""}


def fix(user, build, *options):
    status, report = user.report("fix", "--gpu=sm_90", *options, "--", "sh", "-c", build)
    assert status == (report["outcome"] == "no-fix"), json.dumps(report, indent=1)
    return report


def port(user, name):
    flags, header, _ = CASES[name]
    use_toolkit(user, header)
    for file in (f"{name}.cu", "check.h"):
        shutil.copy(PROGRAMS / file, user.folder)
    report = fix(user, f"nvcc -arch=sm_90 {name}.cu -o app {flags}", "--apply")
    assert report["patch_applied"], json.dumps(report, indent=1)
    return report


@pytest.mark.parametrize("name", CASES)
def test_a_program_is_ported_and_doubts_are_named_by_line(user, name):
    report = port(user, name)
    lines = (user.folder / f"{name}.cu").read_text().splitlines()
    marked = [f"{name}.cu:{number}" for number, line in enumerate(lines, 1) if "// to check" in line]
    assert sorted(check["place"] for check in report["checks"]) == sorted(marked)
    assert report["findings"][0]["remedies"][0]["status"] == ("needs-review" if marked else "verified")
    assert str(user.folder.parent) not in report["patch"]
    if CASES[name][2] and (TOOLCHAINS / "cuda-12.1").exists():
        old = user.run("sh", "-c", f"{TOOLCHAINS}/cuda-12.1/bin/{report['command_after_patch']}")
        assert old.returncode == 0, old.stderr


@pytest.mark.parametrize("name", CASES)
def test_a_ported_program_gives_the_right_numbers(user, name):
    use_gpu(user)
    assert user.run("sh", "-c", port(user, name)["command_after_patch"]).returncode == 0
    ran = user.run("./app", timeout=60)
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_one_round_ports_all_that_is_built_and_nothing_else(user):
    use_toolkit(user)
    old = "void {0}() {{ cudaThreadSynchronize(); }}\n"
    sources = {f"{name}.cu": old.format(name) for name in ("first", "second", "unbuilt")}
    sources["first.cu"] += "#ifdef OLD\r\nvoid other() { cudaThreadExit(); }\n#endif\n"
    write(user.folder, sources | {"Makefile": "all: first.o second.o\n%.o: %.cu\n\tnvcc -arch=sm_90 -c $<\n"})
    before = snapshot(user.folder)
    result = user.warpmend("fix", "-v", "--gpu=sm_90", "--", "make")
    assert (result.returncode, result.stderr.count("proving"), snapshot(user.folder)) == (0, 1, before)

    (line,) = (
        line.removeprefix("Fix").strip() for line in result.stdout.splitlines() if line.startswith("Fix")
    )
    assert len(line) < 200
    assert user.run("sh", "-c", line).returncode == 0
    assert ["cudaThreadSync" in (user.folder / name).read_text() for name in sources] == [False, False, True]
    assert "cudaThreadExit" in (user.folder / "first.cu").read_text()


def test_the_json_line_carries_a_patch_of_any_size(user):
    use_toolkit(user)
    calls = "".join(f"void wait{i}() {{ cudaThreadSynchronize(); }}\n" for i in range(3000))
    write(user.folder, {"a.cu": calls})
    report = fix(user, "nvcc -arch=sm_90 -c a.cu")
    assert len(report["patch"]) > 200_000
    assert user.run("sh", "-c", report["command"]).returncode == 0


def test_what_has_no_sound_port_is_listed_exactly(user):
    use_toolkit(user)
    source = """__global__ void child() {}
__global__ void parent(int* out) {
  for (int i = 0; i < 2; ++i) {
    child<<<1, 1>>>();
    cudaDeviceSynchronize();
  }
}
texture<float> table;
int main() { cudaDeviceSynchronize(); cudaProfilerInitialize(0, 0, 0); }
"""
    write(user.folder, {"a.cu": source})
    report = fix(user, "nvcc -arch=sm_90 -rdc=true a.cu")
    left = {api["name"]: api["places"] for api in report["removed_apis"]}
    assert left == {"device-side cudaDeviceSynchronize": ["a.cu:5"], "cudaProfilerInitialize": ["a.cu:9"]}
    assert "TEXTURE_REFERENCE" in report["partial_command"]


def test_users_add_their_own_ports(user):
    use_toolkit(user)
    ports = """version = 1
[[port]]
id = "solver-2"
title = "version 1 of the solver"
if_undeclared = true
rewrite = { "solve($matrix, $size)" = "solve2($size, $matrix, 0)" }
"""
    source = "int solve2(int, int*, int);\nint f(int* m) { return solve(m + 1, max(2, 3)); }\n"
    write(user.folder, {"a.cu": source, ".warpmend/ports.toml": ports})
    assert "solve2(max(2, 3), m + 1, 0)" in fix(user, "nvcc -arch=sm_90 -c a.cu")["patch"]

    write(user.folder, {".warpmend/ports.toml": ports.replace("$size, $m", "$count, $m")})
    refused = user.warpmend("fix", "--", "true")
    assert (refused.returncode, "ports.toml:6" in refused.stderr, "$count" in refused.stderr) == (
        2,
        True,
        True,
    )


def test_opencv_4_is_found_under_its_new_names(user):
    if not Path("/usr/include/opencv4/opencv2/imgproc.hpp").exists():
        pytest.skip("needs OpenCV 4's headers")
    package = (
        "Name: OpenCV\nDescription: x\nVersion: 4\n"
        "Cflags: -I/usr/include/opencv4\nLibs: -lopencv_imgproc -lopencv_core\n"
    )
    source = """#include <opencv2/imgproc.hpp>
int main() {
  cv::Mat grey;
  cv::cvtColor(cv::Mat(1, 1, CV_8UC3, cv::Scalar(200, 0, 0)), grey, CV_BGR2GRAY);
  return grey.data[0] != 23;
}
"""
    makefile = "app: a.cpp\n\tg++ a.cpp -o app `pkg-config --cflags --libs opencv`\n"
    write(user.folder, {"a.cpp": source, "Makefile": makefile, "../packages/opencv4.pc": package})
    user.env["PKG_CONFIG_LIBDIR"] = str(user.folder / "../packages")
    report = fix(user, "make", "--test", "./app")
    assert ([finding["cause"] for finding in report["findings"]], report["proof"]["tested"]) == (
        ["library-missing", "api-removed"],
        True,
    )


@pytest.mark.parametrize(
    ("files", "change"),
    [
        ({"a.c": "int count;\nint main() { return count; }\n", "b.c": "int count;\n"}, "-fcommon"),
        ({"a.c": "main() { int* p = 0; long n = p; return n; }\n"}, "-fpermissive"),
        (
            {
                "a.cpp": "void f() throw(int) {}\n"
                "int main(int n, char** v) { return !(v > 0 && n - 2 <= 0); }\n"
            },
            "v != 0 && n - 2 <= 0",
        ),
        ({"a.cpp": "enum { mask = (-1 << 2) & 7 };\nint main() { return mask != 4; }\n"}, "(-(1 << 2))"),
        (
            {"a.cpp": "char bytes[] = {0xff};\nint main() { return bytes[0] != char(255); }\n"},
            "-Wno-narrowing",
        ),
    ],
)
def test_what_newer_host_compilers_refuse(user, files, change):
    tools = toolchain("gcc-14") / "bin"
    objects = " ".join(f"{Path(name).stem}.o" for name in files)
    makefile = f"CC = {next(tools.glob('*-gnu-gcc'))}\nCXX = {next(tools.glob('*-gnu-g++'))}\n"
    write(user.folder, files | {"Makefile": f"{makefile}app: {objects}\n\t$(CXX) $^ -o $@\n"})
    user.env["WARPMEND_SYSTEM_ROOT"] = ""
    report = fix(user, "make", "--test", "./app")
    assert change in (report["patch"] or "") + report["command"]


def test_an_old_pytorch_extension(user):
    python = sys.executable if importlib.util.find_spec("torch") else toolchain("torch") / "bin/python"
    use_toolkit(user, "cusparse.h")
    setup = """import os
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
os.environ["TORCH_CUDA_ARCH_LIST"] = "3.7+PTX;5.0;6.1"
setup(name="old", ext_modules=[CUDAExtension("old", ["extension.cu"], extra_compile_args=["-std=c++14"])],
      cmdclass={"build_ext": BuildExtension.with_options(no_python_abi_suffix=True)})
"""
    check = """import torch
torch.ops.load_library("./old.so")
with torch.cuda.stream(torch.cuda.Stream()):
    torch.cuda._sleep(10**8)
    values = torch.arange(1000, device="cuda").double()
    assert torch.equal(torch.ops.old.plus_two(values), values + 2)
for device in ("cpu", "cuda"):
    a, b = torch.arange(12.0, device=device).reshape(2, 2, 3)
    assert torch.ops.old.products(a, b).tolist() == [[26, 44], [86, 122]]
try:
    torch.ops.old.plus_two(values.cpu())
    raise SystemExit("no error")
except RuntimeError as error:
    assert "wants a CUDA tensor" in str(error)
"""
    shutil.copy(PROGRAMS / "extension.cu", user.folder)
    write(user.folder, {"setup.py": setup, "check.py": check})
    test = ("--test", f"{python} check.py") if has_gpu() else ()
    report = fix(user, f"{python} setup.py build_ext --inplace", *test)
    assert (report["outcome"], report["checks"], report["proof"]["tested"]) == ("fixed", [], has_gpu())
