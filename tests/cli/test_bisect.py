"""`warpmend bisect` on host-only projects, with real compilers."""

import math
import tarfile

import pytest
from conftest import TOOLCHAINS, toolchain
from sample_projects import commit, git, host_project, snapshot, write

FAST_MATH = "defined __FAST_MATH__"
BUILDS = {
    "make": ("make", "./app"),
    "cmake": ("cmake -S . -B build -G Ninja && cmake --build build", "build/app"),
    "one call": ("cc src/*.c -o app", "./app"),
    "no environment": ("env -i PATH=/usr/bin /usr/bin/gcc -c src/*.c && gcc *.o -o app", "./app"),
    "built by the test": ("true", "make && ./app"),
}


def bisect(user, *arguments, build="make", test="./app"):
    return user.report("bisect", *arguments, "--build", build, "--test", test)


@pytest.mark.parametrize("system", BUILDS)
def test_one_file_is_found_within_the_budget(user, channel, system):
    user.folder = user.folder / "my project's copy"
    host_project(user.folder, 8, {5: FAST_MATH})
    before = snapshot(user.folder)
    build, test = BUILDS[system]
    status, report = bisect(
        user, "--bad-flags", "-ffast-math", build=build, test=f"echo >{channel.path}; {test}"
    )
    assert (status, report["culprit"]["files"], report["culprit"]["flags"]) == (
        0,
        ["src/part05.c"],
        ["-ffast-math"],
    )
    assert report["test_runs"] == len(channel.lines()) <= math.log2(8) + 4
    assert report["workaround"]["summary"] == "Compile src/part05.c without -ffast-math"
    assert snapshot(user.folder) == before
    assert not list(user.tmp.iterdir())


def test_each_file_is_compiled_once_a_side(user, channel):
    host_project(user.folder, 6, {2: FAST_MATH})
    write(
        user.home,
        {
            f"bin/{name}": f'#!/bin/sh\necho "$*" >{channel.path}\nexec /usr/bin/{name} "$@"\n'
            for name in ("gcc", "g++")
        },
    )
    assert bisect(user, "--toolchain", user.home / "bin/g++", "--bad-flags", "-ffast-math")[0] == 0
    compiles = [line for line in channel.lines() if " -c " in line]
    assert len(compiles) == len(set(compiles)) == 12


def test_several_flags_and_files_are_all_found(user):
    host_project(user.folder, 7, {1: FAST_MATH, 4: "defined __OPTIMIZE__ && defined __CHAR_UNSIGNED__"})
    flags = (
        "--good-flags",
        "-O0 -Wall",
        "--bad-flags",
        "-Wall -O2 -g -funsigned-char -fno-common -ffast-math",
    )
    status, report = bisect(user, *flags)
    assert (status, report["culprit"]["files"]) == (0, ["src/part01.c", "src/part04.c"])
    assert report["culprit"]["flags"] == ["-O2", "-funsigned-char", "-ffast-math"]


def test_files_that_fail_only_together_need_one_workaround(user):
    host_project(user.folder, 6, {0: FAST_MATH, 3: FAST_MATH}, fails_at=2)
    report = bisect(user, "--bad-flags", "-ffast-math")[1]
    assert report["culprit"]["file_groups"] == [["src/part00.c", "src/part03.c"]]
    assert report["workaround"]["files"] == ["src/part03.c"]


def test_a_fault_of_the_link_blames_no_file(user):
    host_project(user.folder, 4, {})
    status, report = bisect(user, "--bad-flags", "-g -Wl,--defsym=main=0")
    assert (status, report["culprit"]) == (0, {"flags": ["-Wl,--defsym=main=0"]})


def test_the_first_bad_host_compiler_and_its_file(user):
    toolchain("gcc-9"), toolchain("gcc-14")
    user.env["WARPMEND_TOOLCHAINS"] = str(TOOLCHAINS)
    host_project(user.folder, 5, {2: "__GNUC__ >= 10"})
    status, report = bisect(user, "--good", "gcc@9", "--bad", "gcc@14", "--bundle", user.home / "bug.tar.gz")
    majors = {
        int(each["version"].split(".")[0])
        for each in user.report("toolchain list")[1]["host_compilers"]
        if "g++" in each["path"] and "clang" not in each["path"]
    }
    assert (status, report["culprit"]["toolchain"]) == (
        0,
        f"gcc@{min(major for major in majors if major >= 10)}",
    )
    assert (report["culprit"]["files"], report["workaround"]["toolchain"]) == (["src/part02.c"], "gcc@9")
    with tarfile.open(user.home / "bug.tar.gz") as archive:
        good, bad = (
            archive.extractfile(f"reproducer/{side}/part02.c/part02.i").read() for side in ("good", "bad")
        )
    assert (b"return 1" in good, b"return 1" in bad) == (False, True)


def test_a_bundle_holds_no_secret_and_no_home_folder(user):
    user.env["HF_TOKEN"] = "s3cr3t-value-of-the-token"
    write(user.home, {"include/part.h": "int part(void);\n"})
    main = '#include "part.h"\nint main() {\n#ifdef __FAST_MATH__\n  return 1;\n#endif\n}\n'
    write(user.folder, {"main.c": main})
    build, test = f"--build=cc -I{user.home}/include main.c -o app", "--test=echo $HF_TOKEN ~; ./app"
    assert user.warpmend("bisect", "--bad-flags=-ffast-math", build, test, "--bundle=b.tgz").returncode == 0
    with tarfile.open(user.folder / "b.tgz") as archive:
        assert {(member.uname, member.uid) for member in archive} == {("", 0)}
        text = b"".join(archive.extractfile(member).read() for member in archive if member.isfile()).decode()
    assert '"~/include/part.h"' in text
    assert user.env["HF_TOKEN"] not in text
    assert str(user.home) not in text


def test_a_bundle_keeps_files_of_one_name_apart(user):
    part = "int NAME(void) {\n#ifdef __FAST_MATH__\n  return 1;\n#endif\n  return 0;\n}\n"
    write(user.folder, {f"{name}/part.c": part.replace("NAME", name) for name in ("left", "right")})
    write(user.folder, {"main.c": "int left(void), right(void);\nint main() { return left() + right(); }\n"})
    bundle = user.home / "bug.tar.gz"
    bisect(user, "--bad-flags", "-ffast-math", "--bundle", bundle, build="cc main.c */part.c -o app")
    with tarfile.open(bundle) as archive:
        for folder, side in (("part.c", b"left"), ("2-part.c", b"right")):
            for name in (f"sources/{folder}", f"good/{folder}/part.i", f"bad/{folder}/part.i"):
                assert b"int " + side in archive.extractfile(f"reproducer/{name}").read()


def test_a_failed_build_is_narrowed_and_explained(user):
    toolchain("gcc-9"), toolchain("gcc-14")
    user.env["WARPMEND_TOOLCHAINS"] = str(TOOLCHAINS)
    files = {f"{name}.cpp": f"int {name}() {{ return 0; }}\n" for name in ("a", "main", "z")}
    write(user.folder, files | {"lost.cpp": "#include <string>\nstd::uint8_t byte;\n"})
    status, report = bisect(user, "--good", "gcc@9", "--bad", "gcc@14", build="g++ *.cpp -o app")
    assert (status, report["symptom"], report["culprit"]["files"]) == (0, "build-failed", ["lost.cpp"])
    assert report["findings"][0]["cause"] == "missing-include"


def test_toolchains_between_are_installed_only_when_allowed(user):
    """The installer is scripted: each GCC that it brings is the system's, under another version."""
    gcc = '#!/bin/sh\nexec /usr/bin/NAME -w -U__GNUC__ -D__GNUC__=$VERSION "\\$@"\n'
    installer = (
        '#!/bin/sh\nfor last; do :; done\nVERSION=${last##*=}\nmkdir -p "$4/bin" "$4/conda-meta"\n'
        + "".join(
            f'cat >"$4/bin/{name}" <<END\n{gcc.replace("NAME", name)}END\nchmod +x "$4/bin/{name}"\n'
            for name in ("gcc", "g++")
        )
    )
    write(user.home, {"bin/micromamba": installer})
    user.env["PATH"] += f":{user.home}/bin"
    host_project(user.folder, 2, {0: "__GNUC__ >= 35"})
    status, report = bisect(user, "--good", "gcc@30", "--bad", "gcc@38")
    assert (status, report["culprit"], report["findings"][0]["cause"]) == (3, {}, "host-compiler-missing")
    status, report = bisect(user, "--good", "gcc@30", "--bad", "gcc@38", "--install")
    assert (status, report["culprit"]["toolchain"], report["culprit"]["last_good_toolchain"]) == (
        0,
        "gcc@35",
        "gcc@34",
    )
    assert len(list(user.home.glob("**/conda-meta"))) == 5


def test_a_changed_output_is_judged_by_the_tolerance(user):
    host_project(user.folder, 4, {1: FAST_MATH}, fails_at=9)
    (user.folder / "out.txt").write_text("from an earlier run\n")
    ends = ("--bad-flags", "-ffast-math", "--output", "out.txt")
    status, report = bisect(user, *ends, test="./app >out.txt")
    assert (status, report["symptom"], report["culprit"]["files"]) == (0, "output-changed", ["src/part01.c"])
    status, report = bisect(user, *ends, "--atol", "1", test="./app >out.txt")
    assert (status, report["outcome"], report["culprit"]) == (1, "bad-end-passes", {})


def test_an_intermittent_fault_is_repeated_until_the_answer_is_sure(user, channel):
    host_project(user.folder, 8, {3: FAST_MATH})
    channel.send([1, 0, 0] * 300)
    every_third = f"./app || {{ read -r status <{channel.path}; exit $status; }}"
    status, report = bisect(user, "--bad-flags", "-ffast-math", test=every_third)
    assert (status, report["culprit"]["files"]) == (0, ["src/part03.c"])
    assert 0.95 <= report["intermittent"]["confidence"] < 1


def test_a_good_end_that_fails_is_reported(user):
    host_project(user.folder, 3, {1: "1"})
    status, report = bisect(user, "--bad-flags", "-O2")
    assert (status, report["outcome"], report["culprit"], report["builds"]) == (1, "good-end-fails", {}, 1)


def history(user, versions):
    git(user, "init", "-q", "-b", "main")
    return [
        commit(user, {"main.c": f"int main(void) {{ return {body}; }} // {i}\n"})
        for i, body in enumerate(versions)
    ]


@pytest.mark.parametrize("linked", [False, True])
def test_the_first_bad_commit_is_found_past_those_that_do_not_build(user, linked):
    commits = history(user, ["0", "0", "(", "(", "(", "0", "1", "(", "1"])
    base = user.folder
    if linked:
        user.folder = user.home / "linked tree"
        git_folder = ("-C", base)
        user.folder.mkdir()
        git(user, *git_folder, "worktree", "add", "-q", "--detach", user.folder)
    write(user.folder, {"main.c": "not committed", "check": "#!/bin/sh\n./app\n"})
    before = snapshot(base) | snapshot(user.folder)
    status, report = bisect(user, "--good", "HEAD~8", build="cc main.c -o app", test="./check")
    assert (status, report["culprit"]) == (0, {"commit": commits[6]})
    assert snapshot(base) | snapshot(user.folder) == before


def test_a_commit_on_a_merged_branch_is_found(user):
    (first,) = history(user, ["0"])
    git(user, "checkout", "-q", "-b", "topic/x")
    on_branch = [
        commit(user, files) for files in ({"a": ""}, {"main.c": "int main(void) { return 1; }"}, {"b": ""})
    ]
    git(user, "checkout", "-q", "main")
    commit(user, {"c": ""})
    git(user, "merge", "-q", "topic/x")
    assert bisect(user, "--good", first, "--bad", "main", build="cc main.c -o app")[1]["culprit"] == {
        "commit": on_branch[1]
    }


def test_commits_that_cannot_be_told_apart_are_all_named(user):
    commits = history(user, ["0", "125", "(", "1"])
    status, report = bisect(user, "--good", commits[0], build="cc main.c -o app")
    assert (status, sorted(report["culprit"]["candidates"])) == (3, sorted(commits[1:]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "the two ends are the same"),
        (("--good", "gcc@9"), "must both be toolchains"),
        (("--good", "cuda@twelve", "--bad", "cuda@13.2"), "needs a version"),
        (("--good", "v0.0"), 'has no commit "v0.0"'),
        (("--good", "HEAD", "--bad", "HEAD~1"), "ancestor"),
        (("--bad-flags", "O2"), '"O2" is none'),
        (("--bad-flags", "-O2", "--bundle", "absent/x.tar.gz"), "cannot write"),
    ],
)
def test_bad_usage_is_refused_before_anything_runs(user, channel, arguments, message):
    history(user, ["0", "1"])
    result = user.warpmend("bisect", *arguments, "--build", f"echo >{channel.path}")
    assert (result.returncode, message in result.stderr, channel.lines()) == (2, True, [])
