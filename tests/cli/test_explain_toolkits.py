"""Logs that real compilers write here and now, so that the rules keep up with their wording."""

import ctypes
import shutil

import pytest
from conftest import toolchain

KERNEL = "__global__ void k(float* x) { x[0] = 1; }\n"
MAIN = "int main() {}\n"


def kernel(parameters, body, header=None):
    return (f"#include <{header}>\n" if header else "") + f"__global__ void k({parameters}) {{ {body} }}\n"


BF16 = kernel("__nv_bfloat16* x", "x[0] += __ldcs(x + 1);", "cuda_bf16.h")
SHARED = "__shared__ float s[20000]; s[threadIdx.x] = x[threadIdx.x]; __syncthreads(); x[1] = s[blockIdx.x];"
TEXTURE = "texture<float, 1> t;\n" + kernel("float* x", "x[0] = tex1Dfetch(t, 0);")
OWN_ATOMIC = "__device__ double atomicAdd(double* p, double v) { return *p + v; }\n"
EXTERNAL = "__device__ float f();\n" + kernel("float* x", "x[0] = f();")

# The toolkit, nvcc's arguments, the source, the rule, and words of the summary.
CASES = [
    ("12.1", "-c", BF16, "arch-feature", "need sm_80 on CUDA 12.1, and the build names no architecture"),
    ("12.4", "-c", kernel("double* x", "atomicAdd(x, 1.0);"), "arch-feature", "need sm_60"),
    ("12.4", "-c", kernel("half* x", "atomicAdd(x, x[1]);", "cuda_fp16.h"), "arch-feature", "need sm_70"),
    ("12.9", "-c", kernel("int* x", "x[0] = __dp4a(1, 2, 3);"), "arch-feature", "sm_61"),
    ("13.2", "-c", kernel("int* x", "x[0] = __reduce_add_sync(1, 2);"), "arch-feature", "sm_80"),
    ("12.4", "-c", "#include <mma.h>\nusing namespace nvcuda;\n", "arch-feature", "sm_70"),
    ("12.4", "-c", "#include <cuda/atomic>\n", "arch-feature", "sm_60"),
    ("12.4", "-c -arch=sm_75", kernel("", 'asm("cp.async.commit_group;");'), "arch-feature", "targets sm_75"),
    (
        "12.4",
        "-c -arch=sm_90",
        kernel("", 'asm("wgmma.fence.sync.aligned;");'),
        "instruction-not-on-target",
        "sm_90a",
    ),
    ("12.1", "-c -arch=sm_120", KERNEL, "arch-too-new", "came with CUDA 12.8"),
    ("13.2", "-c -gencode arch=compute_70,code=sm_70", KERNEL, "arch-removed", "was CUDA 12.9"),
    ("12.4", "-c -gencode arch=compute_,code=sm_", KERNEL, "arch-list-invalid", "empty"),
    ("12.4", "-c -ccbin g++-3", KERNEL, "host-compiler-not-found", "g++-3"),
    ("12.1", "-c", "#include <cuda/ptx>\n", "api-too-new", "CUDA 12.4"),
    ("12.1", "-c", "cudaGraphConditionalHandle handle;\n", "api-too-new", "came with CUDA 12.4"),
    ("12.1", "-c --compress-mode=size", KERNEL, "option-too-new", "CUDA 12.8"),
    ("12.4", "-c -std=c++23", KERNEL, "standard-too-new", "C++23"),
    ("12.4", "-c", TEXTURE, "api-removed", "texture, which CUDA 12.0 removed"),
    ("13.2", "-c", "int f(cudaDeviceProp p) { return p.clockRate; }\n", "api-removed", "CUDA 13.0 removed"),
    ("13.2", "-c", "void f(int* p) { cudaMemPrefetchAsync(p, 4, 0); }\n", "signature-changed", "CUDA 13"),
    (
        "12.4",
        "-c -arch=sm_80",
        kernel("int* x", "x[0] = __any(x[1]);"),
        "warp-instruction-without-sync",
        "vote",
    ),
    ("12.4", "-c -rdc=true", kernel("", "cudaDeviceSynchronize();"), "device-side-synchronize", "CUDA 12"),
    ("12.4", "-c -arch=sm_80", OWN_ATOMIC, "overload-collides", "atomicAdd"),
    ("12.4", "-c", "std::vector<int> v;\n", "missing-include", "std::vector"),
    ("12.4", "-c", "uint32_t n = FLT_MAX;\n", "missing-include", "uint32_t and FLT_MAX"),
    (
        "12.9",
        "-c",
        "#include <thrust/pair.h>\nvoid f(int* p) { thrust::sort(p, p); }\n",
        "missing-include",
        "thrust::sort",
    ),
    (
        "12.4",
        "-c -std=c++14",
        "#include <optional>\nstd::optional<int> o;\n",
        "needs-newer-standard",
        "C++17",
    ),
    (
        "13.2",
        "-c -std=c++14",
        "#include <cub/version.cuh>\n#include <cuda/std/array>\n",
        "needs-newer-standard",
        "C++17",
    ),
    ("12.4", "-c -fPIC", KERNEL, "nvcc-option-unknown", "-fPIC"),
    ("12.4", "-c -Xcompiler --fmad=false", KERNEL, "host-option-unknown", "--fmad=false"),
    ("12.4", "-c", "void f() { auto g = [] __device__() {}; }\n", "option-needed", "--extended-lambda"),
    (
        "12.4",
        "-c",
        "constexpr int one(int n) { return n; }\n" + kernel("int* x", "x[0] = one(x[1]);"),
        "option-needed",
        "--expt-relaxed-constexpr",
    ),
    ("12.4", "-c", EXTERNAL, "device-code-not-relocatable", "relocatable"),
    ("12.4", "-rdc=true", EXTERNAL + MAIN, "device-symbol-unresolved", "f()"),
    ("12.9", "-c", kernel("float* x", SHARED), "kernel-over-limit", "shared"),
    ("12.4", "-c", "#include <nvshmem.h>\n", "library-header-not-found", "nvshmem.h"),
    ("12.4", "-lnvshmem", MAIN, "link-library-not-found", "nvshmem"),
    ("12.4", "", "#include <cuda.h>\nint main() { return cuInit(0); }\n", "library-not-linked", "cuInit"),
    ("12.4", "-c", kernel("float* x", "x[0] *= factr;"), "unknown-name", "Nothing declares factr"),
    (
        "12.4",
        "-c",
        "typedef double real;\n" + kernel("real* x", "atomicAdd(x, x[1]);"),
        "overload-needs-newer-arch",
        "sm_52",
    ),
    (
        "12.4",
        "-c -D__CUDA_NO_HALF_OPERATORS__",
        kernel("half* x", "x[0] += x[1];", "cuda_fp16.h"),
        "half-operators-disabled",
        "remove",
    ),
    (
        "12.1",
        "-c -arch=sm_90",
        kernel("", 'asm("tcgen05.fence::before_thread_sync;");'),
        "ptx-feature-too-new",
        "newer than CUDA 12.1",
    ),
    (
        "12.4",
        "-c -arch=sm_75 -Xptxas -Werror",
        "__global__ void __launch_bounds__(1024, 2) k() {}\n",
        "launch-bounds-out-of-range",
        "threads",
    ),
    (
        "13.2",
        "-c",
        "#include <cub/version.cuh>\nnamespace cub {}\nint n = cub::ThreadTrap();\n",
        "cccl-name-gone",
        "cub::ThreadTrap",
    ),
    ("12.4", "-labsent", MAIN, "other-library-not-found", "absent"),
    ("12.4", "-c -o absent/a.o", KERNEL, "other-error", "absent/a.o"),
    ("12.4", "-c", "int f() { return 1 }\n", "source-error", "expected"),
]


def explain_failure(user, *command):
    built = user.run(*command)
    assert built.returncode != 0
    log = " ".join(map(str, command)) + "\n" + built.stdout + built.stderr
    status, report = user.report("explain", input=log)
    assert status == 1, log
    return [finding for finding in report["findings"] if finding["severity"] == "error"]


@pytest.mark.parametrize(
    ("cuda", "arguments", "source", "rule", "words"), CASES, ids=[case[3] for case in CASES]
)
@pytest.mark.sampled(3)
def test_nvcc(user, cuda, arguments, source, rule, words):
    (user.folder / "a.cu").write_text(source)
    errors = explain_failure(user, toolchain(f"cuda-{cuda}") / "bin/nvcc", "a.cu", *arguments.split())
    assert [error["rule"] for error in errors] == [rule]
    assert words in errors[0]["summary"]


@pytest.mark.parametrize(
    ("arguments", "rule"),
    [([], "host-compiler-refused"), (["-allow-unsupported-compiler"], "host-builtin-unknown")],
)
def test_host_compiler_too_new(user, arguments, rule):
    (user.folder / "a.cu").write_text("#include <vector>\n")
    host = next((toolchain("gcc-14") / "bin").glob("*-g++"))
    errors = explain_failure(
        user, toolchain("cuda-12.1") / "bin/nvcc", "-c", "a.cu", "-ccbin", host, *arguments
    )
    assert [error["rule"] for error in errors] == [rule]
    assert "GCC up to 12" in errors[0]["summary"]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_every_missing_header_is_named(user, compiler):
    if not shutil.which(compiler, path=user.env["PATH"]):
        pytest.skip(f"needs {compiler}")
    (user.folder / "a.cpp").write_text(
        "#include <cstddef>\nuint64_t n;\nstd::map<int, int> m;\n"
        "void f(int* p) { std::sort(p, p); memset(p, 0, 4); }\n"
    )
    errors = explain_failure(user, compiler, "-c", "a.cpp")
    assert [error["cause"] for error in errors] == ["missing-include"]
    for header in ("cstdint", "map", "algorithm", "cstring"):
        assert f"<{header}> to a.cpp" in errors[0]["remedies"][0]["summary"]


@pytest.mark.parametrize(
    ("lines", "rule"),
    [
        ("enable_language(CUDA)", "nvcc-not-found"),
        ("find_package(CUDNN REQUIRED CONFIG)", "package-not-found"),
        ('message(FATAL_ERROR "Choose a precision")', "cmake-error"),
    ],
)
def test_cmake(user, lines, rule):
    (user.folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\n{lines}\n"
    )
    user.env["CUDACXX"] = "/absent/bin/nvcc"
    errors = explain_failure(user, "cmake", "-S", ".", "-B", "build")
    assert [error["rule"] for error in errors] == [rule]


RUNTIME_ERRORS = {
    "gpu-out-of-memory": [2],
    "launch-config": [9, 720],
    "driver-mismatch": [34, 803, 804],
    "driver-too-old": [35, 36, 218, 222],
    "no-device": [46, 100, 101, 802],
    "no-kernel-image": [98, 200, 209],
    "hardware-fault": [214, 220],
    "illegal-memory-access": [700, 714, 715, 716, 717, 718, 719],
    "kernel-resources": [701],
    "launch-timeout": [702],
    "device-assert": [710],
}


@pytest.mark.parametrize("cause", RUNTIME_ERRORS)
def test_the_runtimes_number_name_and_text_agree(user, cause):
    runtime = ctypes.CDLL(str(next(toolchain("cuda-12.9").glob("targets/*/lib/libcudart.so.12"))))
    runtime.cudaGetErrorName.restype = runtime.cudaGetErrorString.restype = ctypes.c_char_p
    for number in RUNTIME_ERRORS[cause]:
        for said in (
            number,
            runtime.cudaGetErrorName(number).decode(),
            runtime.cudaGetErrorString(number).decode(),
        ):
            _, report = user.report("explain", input=f"step.cu:7: CUDA error: {said}\n")
            assert report["findings"][0]["cause"] == cause, said
