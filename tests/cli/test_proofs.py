"""What must not be called verified or passing, and the look-alikes that must."""

import json

import pytest
from conftest import TOOLCHAINS, WARPMEND, toolchain
from hard_conditions import without_privileges
from sample_projects import commit, git, write

TYPO = "int main(void) { return undefined_name; }\n"
FINE = "int main(void) { return 0; }\n"
KERNEL = "__global__ void NAME(float* x) { *x = 1; }\n"


@pytest.fixture
def cuda_user(user):
    user.env |= {
        "PATH": f"{toolchain('cuda-12.4')}/bin:/usr/bin:/bin",
        "WARPMEND_SYSTEM_ROOT": str(user.home),
    }
    return user


def cell_of(user, build, *more):
    return user.report("matrix", "--build", build, *more)[1]["cells"][0]


def refutations(report):
    remedies = [remedy for finding in report["findings"] for remedy in finding["remedies"]]
    return " ".join(remedy["detail"] for remedy in remedies if remedy["status"] == "refuted")


MASKED = [
    "make 2>&1 | tee log",
    "make; echo done",
    "make >log 2>&1; true",
    "for name in main; do cc $name.c -o app; echo next; done",
    "cc main.c -o app 2>/dev/null || true",
    "cc -c other.c && cc other.o -lnowhere -o app >log 2>&1; true",
    "make no-compile | cat",
]


@pytest.mark.parametrize("build", MASKED)
def test_a_failure_behind_status_0_is_a_failure(user, build):
    makefile = "app: main.c\n\tcc main.c -o app\nno-compile:\n\tabsent-generator\n"
    write(user.folder, {"main.c": TYPO, "other.c": FINE, "Makefile": makefile, "app": "#!/bin/sh\n"})
    user.run("touch", "-d", "2001-01-01", "app")
    cell = cell_of(user, build, "--test=true")
    assert (cell["status"], "status 0, although" in cell["reason"]) == ("build-failed", True)
    status, report = user.report("fix", "--", "sh", "-c", build)
    assert (status, report["outcome"]) == (1, "no-fix")


def test_a_masked_failure_is_mended(user):
    write(user.folder, {"main.cpp": "int main() { std::vector<int> numbers; }\n"})
    status, report = user.report("fix", "--", "sh", "-c", "g++ main.cpp 2>&1 | tee log")
    assert (status, report["outcome"], "<vector>" in report["patch"]) == (0, "fixed", True)


@pytest.mark.parametrize(
    "probe",
    [
        "echo 'int x = ;' | cc -x c -c - -o /dev/null",
        "echo 'int x = ;' >a.c; cc -c a.c 2>/dev/null; rm a.c",
        "echo 'int x = ;' >$TMPDIR/a.c; cc -c $TMPDIR/a.c",
        "cc -c has_feature.c",
        "cc -c omp_test.c 2>/dev/null",
        "cc -fno-such-option main.c -o app",
        "make clean",
    ],
)
def test_a_probe_or_a_first_try_may_fail(user, probe):
    write(
        user.folder,
        {"main.c": FINE, "has_feature.c": TYPO, "omp_test.c": TYPO, "Makefile": "clean:\n\trm x\n"},
    )
    build = f"{probe}; cc main.c -o app"
    assert cell_of(user, build)["status"] == "pass"
    assert user.report("fix", "--", "sh", "-c", build)[1]["outcome"] == "already-builds"


LIBRARY_MAKEFILE = "libk.a: k.c\n\tcc -c k.c\n\tar rc $@ k.o\nlibk.so: k.c\n\tcc -shared -fPIC k.c -o $@\n"


@pytest.mark.parametrize("in_git", [False, True])
@pytest.mark.parametrize("library", ["lib/libk.a", "lib/libk.so", "../common/libk.a", "../common/k.o"])
def test_what_an_earlier_build_made_is_made_again(user, library, in_git):
    folder, name = library.rsplit("/", 1)
    files = {
        "main.c": "int k(void);\nint main(void) { return k(); }\n",
        f"{folder}/k.c": "int k(void) { return 0; }\n",
        f"{folder}/Makefile": LIBRARY_MAKEFILE,
        "Makefile": f"app: main.c {library}\n\tcc $^ -o $@\n{library}:\n\t$(MAKE) -C {folder} {name}\n",
        ".gitignore": "*.o\n*.a\n*.so\napp\n",
    }
    write(user.folder, files)
    if in_git:
        git(user, "init", "-q")
        commit(user, {})
    assert user.run("make").returncode == 0
    write(user.folder, {f"{folder}/k.c": "int k(void) { return 1; }\n"})
    assert cell_of(user, "make", "--test=./app")["status"] == "test-failed"


@pytest.mark.parametrize("in_git", [False, True])
def test_data_and_a_vendors_library_stay(user, in_git):
    write(user.home, {"v.c": "int v(void) { return 0; }\n"})
    write(
        user.folder,
        {"main.c": "int v(void);\nint main(void) { return v(); }\n", ".gitignore": "*.a\n*.bin\n"},
    )
    write(user.folder, dict.fromkeys(["main.obj", "scenes/bunny.obj", "conf.d", "weights.bin"], "v 0 0 0\n"))
    assert user.run("sh", "-c", "cc -c ~/v.c && ar rc libv.a v.o").returncode == 0
    if in_git:
        git(user, "init", "-q")
        commit(user, {})
    test = "./app && ls main.obj scenes/bunny.obj conf.d weights.bin v.o"
    assert cell_of(user, "cc main.c -L. -lv -o app", "--test", test)["status"] == "pass"


def test_a_library_made_by_hand_is_named_as_what_a_fresh_checkout_lacks(user):
    main = 'extern "C" int k();\nint main() { std::vector<int> numbers; return k(); }\n'
    write(
        user.folder,
        {"main.cpp": main, "lib/k.c": "int k(void) { return 0; }\n", "lib/Makefile": LIBRARY_MAKEFILE},
    )
    assert user.run("make", "-C", "lib").returncode == 0
    status, report = user.report("fix", "--", "g++", "main.cpp", "-Llib", "-lk")
    assert (status, "A fresh checkout lacks lib/libk.a" in " ".join(report["notes"])) == (1, True)


NEEDS_17 = "#include <optional>\nstd::optional<int> limit;\n"
PRINTS_SIZE = '#include <cstdio>\nint main() { std::printf("%zu", sizeof(REAL)); }\n'
OVERRIDES = {
    "a target's own": "FLAGS = -std=c++14\napp: FLAGS += -DREAL=double\n"
    "app:\n\tg++ $(FLAGS) new.cpp size.cpp -o app\n",
    "a later Makefile's": "FLAGS = -std=c++14\nall: new.o\n\t$(MAKE) -C sub -f rules\n"
    "new.o:\n\tg++ $(FLAGS) -c new.cpp\n",
}


@pytest.mark.parametrize("makefile", OVERRIDES)
def test_a_fix_keeps_every_other_option(user, makefile):
    size = "#ifndef REAL\n#define REAL float\n#endif\n" + PRINTS_SIZE
    later = "FLAGS = -DREAL=double\nall:\n\tg++ $(FLAGS) ../size.cpp -o ../app\n"
    write(
        user.folder,
        {"new.cpp": NEEDS_17, "size.cpp": size, "Makefile": OVERRIDES[makefile], "sub/rules": later},
    )
    status, report = user.report("fix", "--", "make")
    assert (status, user.run("sh", "-c", f"({report['command']}) >&2 && ./app").stdout) == (0, "8")


def test_link_time_optimisation_outlives_a_change_of_architecture(cuda_user):
    makefile = "k.o: k.cu\n\tnvcc -dc -gencode arch=compute_35,code=lto_35 k.cu\n"
    write(cuda_user.folder, {"k.cu": KERNEL, "Makefile": makefile})
    status, report = cuda_user.report("fix", "--gpu", "A100", "--", "make")
    assert (status, "code=lto_80" in report["command"]) == (0, True)


@pytest.mark.parametrize(
    "source",
    [
        "__global__ void k(float* x) {\n#if __cplusplus >= 201703L\n  *x *= factr;\n#endif\n}\n",
        "#if __cplusplus >= 201703L\n#define SCALE(x) x *= factr\n#else\n#define SCALE(x)\n#endif\n"
        "__global__ void k(float* x) {\n  SCALE(*x);\n}\n",
        "void k(float* x) {\n#if __cplusplus >= 201703L && !defined __CUDA_ARCH__\n"
        "  *x *= factr;\n#endif\n}\n",
        '#if __cplusplus >= 201703L\n#include "typo.h"\n#endif\n',
    ],
    ids=["kernel", "macro", "host", "header"],
)
@pytest.mark.sampled(2)
def test_a_typo_is_not_mended_by_leaving_it_out(cuda_user, source):
    write(cuda_user.folder, {"k.cu": source, "typo.h": "int scale = factr;\n"})
    status, report = cuda_user.report("fix", "--gpu", "A100", "--", "nvcc", "-std=c++17", "-c", "k.cu")
    assert (status, "is left out" in refutations(report)) == (1, True)


def library_with(user, name, source):
    rules = f"libk.a: a.o b.o {name}.o\n\tar rc $@ $^\n%.o: %.cu\n\tnvcc -arch=sm_80 -c $<\n"
    odd_one = f"{name}.o: {name}.cu\n\tnvcc -gencode arch=compute_90,code=sm_90 -c $<\n"
    kernels = {f"{each}.cu": KERNEL.replace("NAME", each) for each in "ab"}
    write(user.folder, kernels | {f"{name}.cu": source, "Makefile": rules + odd_one})
    return user.report("fix", "--gpu", "A100", "--", "make")


def test_one_file_without_code_for_the_gpu_is_mended(cuda_user):
    status, report = library_with(cuda_user, "c", KERNEL)
    assert (status, report["outcome"], report["findings"][0]["cause"]) == (0, "fixed", "no-kernel-image")
    assert "c.cu" in json.dumps(report["findings"][0]["evidence"])
    # With nothing left to compile, the archive itself shows it.
    assert (
        cuda_user.report("fix", "--gpu", "A100", "--", "make")[1]["findings"][0]["cause"] == "no-kernel-image"
    )


def test_a_file_without_kernels_needs_no_code_for_the_gpu(cuda_user):
    assert library_with(cuda_user, "c", "int c() { return 0; }\n")[1]["outcome"] == "already-builds"


def test_a_variant_for_another_gpu_is_named(cuda_user):
    status, report = library_with(cuda_user, "gemm_sm90", KERNEL)
    assert (status, report["outcome"], "gemm_sm90.o on sm_80" in report["notes"][0]) == (
        0,
        "already-builds",
        True,
    )


@pytest.mark.release_only
@pytest.mark.parametrize(
    "link",
    ["nvcc -cudart shared main.o", "g++ main.o -L$$(dirname $$(which nvcc))/../lib -lcudart -Wl,-rpath,/opt"],
)
def test_after_a_change_of_toolkit_the_program_starts(cuda_user, link):
    toolchain("cuda-12.9")
    cuda_user.env |= {
        "PATH": f"{toolchain('cuda-13.2')}/bin:/usr/bin:/bin",
        "WARPMEND_TOOLCHAINS": str(TOOLCHAINS),
    }
    main = "int main() { cudaThreadSynchronize(); }\n"
    write(cuda_user.folder, {"main.cu": main, "Makefile": f"all:\n\tnvcc -c main.cu\n\t{link} -o app\n"})
    status, report = cuda_user.report("fix", "--gpu", "A100", "--", "make")
    assert (status, cuda_user.run("sh", "-c", report["command"]).returncode) == (0, 0)
    assert cuda_user.run("./app").returncode == 0


def test_a_program_that_needs_the_projects_own_library_says_so(user):
    main = "int k(void);\nint main(void) { return k(); }\n"
    write(
        user.folder,
        {"main.c": main, "lib/k.c": "int k(void) { return 0; }\n", "lib/Makefile": LIBRARY_MAKEFILE},
    )
    status, report = user.report("fix", "--", "sh", "-c", "make -C lib libk.so && cc main.c -Llib -lk")
    assert (status, "with lib in LD_LIBRARY_PATH" in report["notes"][0]) == (0, True)


def test_a_patch_that_cannot_be_written_is_an_error(user):
    write(user.folder, {"main.cpp": "int main() { std::vector<int> numbers; }\n"})
    user.folder.chmod(0o555)
    arguments = ("fix", "--apply", "--", "g++", "-fsyntax-only", "main.cpp")
    result = user.run(*without_privileges(), WARPMEND, *arguments)
    assert (result.returncode, "cannot write" in result.stderr) == (2, True)


OUTSIDE = {
    "a header": ("cc main.c -o app", "./app", "../far/scale.h", "#error\n"),
    "a header that comes first": ("cc -I$FAR/new main.c -o app", "./app", "../far/new/stddef.h", "#error\n"),
    "data": ("true", 'grep 1 "$FAR/data"', "../far/data", "2\n"),
    "a script": ("true", 'sh "$FAR/check"', "../far/check", "false\n"),
    "a new file in a folder": ("true", '! cat "$FAR"/cases/* | grep bad', "../far/cases/b", "bad\n"),
    "a file that is looked for": ("true", '[ ! -e "$FAR/stop" ]', "../far/stop", ""),
    "a module": ("true", 'PYTHONPATH="$FAR" python3 -c "import module"', "../far/module.py", "1 / 0\n"),
}


@pytest.mark.parametrize("changed", OUTSIDE)
def test_a_stored_pass_lasts_only_while_what_it_read_is_the_same(user, channel, changed):
    build, test, name, text = OUTSIDE[changed]
    far = {
        "scale.h": "\n",
        "data": "1\n",
        "check": "true\n",
        "cases/a": "good\n",
        "module.py": "\n",
        "other": "",
    }
    write(user.folder.parent / "far", far)
    write(user.folder, {"main.c": '#include <stddef.h>\n#include "../far/scale.h"\n' + FINE})
    user.env["FAR"] = str(user.folder.parent / "far")
    arguments = (f"echo >{channel.path}; {build}", "--test", test)
    assert cell_of(user, *arguments)["status"] == "pass"
    write(user.folder, {"../far/other": "nothing reads this"})
    assert (cell_of(user, *arguments)["status"], len(channel.lines())) == ("pass", 1)
    write(user.folder, {name: text})
    assert cell_of(user, *arguments)["status"] != "pass"


def test_a_full_disk_early_in_a_build_is_no_result(user):
    cell = cell_of(user, "echo x >/dev/full || cp /etc/passwd /dev/full; seq 100000; false")
    assert (cell["status"], "a disk is full" in cell["reason"]) == ("skipped", True)


@pytest.mark.parametrize("test", ["echo 'CUDA error: out of memory'; false", "kill -9 $$"])
def test_a_failure_for_want_of_something_is_tried_again(user, channel, test):
    for _ in range(2):
        assert cell_of(user, f"echo >{channel.path}", "--test", test)["status"] == "test-failed"
    assert len(channel.lines()) == 2


def test_the_middle_of_a_long_output_is_compared(user):
    arguments = (
        "--option=V=1.5",
        "--option=V=1.6",
        "--build=true",
        "--test",
        "seq 900000; echo $V; seq 900000",
    )
    status, report = user.report("matrix", *arguments, "--output=-")
    assert (status, [cell["outputs"] for cell in report["cells"]]) == (1, ["identical", "different"])
