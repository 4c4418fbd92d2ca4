"""Passes the limits that docs/limits.md states. test_bad_input_files.py has those of archives and streams."""

import json
import re
import struct
from pathlib import Path

import pytest
from conftest import ROOT
from hard_conditions import assert_refused, capped
from report_schema import SCHEMA
from site_suite import SYSTEM_GCC, add_test

ROWS = dict(re.findall(r"(?m)^\|([^|]+)\|([^|]*\d[^|]*)\|$", (ROOT / "docs/limits.md").read_text()))
UNITS = {"KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "million": 10**6, None: 1}


def limit(row):
    """The first figure of that row."""
    number, unit = re.search(r"([\d,]*\d)(?: (KiB|MiB|GiB|million))?", ROWS[row]).groups()
    return int(number.replace(",", "")) * UNITS[unit]


def sparse(file, size, start=b""):
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as stream:
        stream.write(start)
        stream.truncate(size)


@pytest.mark.parametrize(
    ("row", "file", "line"),
    [
        ("`warpmend.toml`", "warpmend.toml", ["matrix"]),
        ("A rule file", ".warpmend/rules/a.toml", ["rules"]),
        ("A table, or a source file of a suite", ".warpmend/gpus.toml", ["doctor", "--quick"]),
        ("A table, or a source file of a suite", "s/bugs/a/main.cu", ["validate", "--list", "--suite=s"]),
        ("The report for `--machine`", "m.json", ["explain", "m.json", "--machine=m.json"]),
        ("A saved report of `validate`", "v.json", ["validate", "--merge", "v.json"]),
        ("A patch", "a.patch", ["matrix", "--build=true", "--patch=a.patch"]),
    ],
)
def test_a_file_that_is_too_large(user, row, file, line):
    sparse(user.folder / file, limit(row) + 1)
    assert_refused(capped(user, *line), f"larger than the limit of {limit(row)} bytes")


def test_a_junit_file_that_is_too_large(user):
    most = limit("A JUnit file that a test writes")
    line = ["matrix", "--json", "--build=true", f"--test=truncate -s {most + 1} r.xml", "--results=r.xml"]
    assert f"limit of {most} bytes" in capped(user, *line).stdout


def test_a_result_that_is_too_large(user):
    most = limit("A result file of a suite's test")
    add_test(
        user.folder / "s", "big", f'return system("truncate -s {most + 1} out");', '[[result]]\nfile = "out"'
    )
    _, report = user.report("validate", "--toolchain", SYSTEM_GCC, "--suite=s", "--only=big")
    assert f"limit of {most} bytes" in report["results"][0]["reason"]


def test_a_project_too_large_to_copy(user):
    sparse(user.folder / "data", limit("A copy with `--sandbox none`") + 1)
    result = capped(user, "matrix", "--sandbox=none", "--build=true")
    assert (result.returncode != 0, "20 GiB" in " ".join((result.stdout + result.stderr).split())) == (
        True,
        True,
    )


def test_a_zstd_window_that_is_too_large(user):
    exponent = limit("A zstd window").bit_length() - 10
    (user.folder / "a.zst").write_bytes(b"\x28\xb5\x2f\xfd\x00" + bytes([exponent << 3]) + b"\x09\0\0x")
    assert_refused(capped(user, "explain", "a.zst"), "limit of 128 MiB")


def test_json_with_too_many_values(user):
    most = limit("JSON that warpmend saved and reads back")
    (user.folder / "v.json").write_text("[" + "0," * most + "0]")
    assert_refused(capped(user, "validate", "--merge", "v.json"), f"limit of {most} values")
    (user.folder / "v.json").write_text("[" * 33 + "]" * 33)
    assert_refused(capped(user, "validate", "--merge", "v.json"), "limit of 32 levels")


def test_an_array_too_large_to_reorder(user):
    count = limit("An array in Fortran order whose partner is not") // 16 + 1
    for name, order in (("f.npy", True), ("c.npy", False)):
        header = f"{{'descr': '<f8', 'fortran_order': {order}, 'shape': (2, {count}), }}\n".encode()
        start = b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header
        sparse(user.folder / name, len(start) + 16 * count, start)
    assert_refused(capped(user, "compare", "f.npy", "c.npy"), "2 GiB")


def test_errors_past_the_limit_are_counted(user):
    count = limit("Errors of one kind") + 500
    log = "".join(f'a.cu({line}): error: identifier "__ldcs" is undefined\n' for line in range(1, count + 1))
    assert user.report("explain", input=log)[1]["findings"][0]["count"] == count


def test_too_many_causes(user):
    most = limit("Causes in a report")
    rule = '[[rule]]\nid = "r{0}"\ncause = "{1}"\npatterns = ["fault {0}!"]\nsummary = "{0}"\n'
    (user.folder / ".warpmend/rules").mkdir(parents=True)
    rules = "".join(rule.format(*each) for each in enumerate(SCHEMA["$defs"]["cause"]["enum"]))
    (user.folder / ".warpmend/rules/a.toml").write_text("version = 1\n" + rules)
    log = "".join(f"fault {number}!\n" for number in range(most + 16))
    assert len(user.report("explain", input=log)[1]["findings"]) == most


def test_too_many_cells(user):
    most = limit("Cells of a matrix")
    flags = json.dumps([f"-D{number}" for number in range(most + 1)])
    (user.folder / "warpmend.toml").write_text(f'version = 1\nbuild = "true"\nflags = {flags}\n')
    assert_refused(capped(user, "matrix"), str(most))


def test_output_of_a_build_is_kept_from_both_ends(user):
    half = limit("Output kept of a build")
    build = f"echo first words; head -c {3 * half} /dev/zero | tr '\\0' '\\n'; echo last words"
    _, report = user.report("matrix", "--build", build)
    kept = Path(report["cells"][0]["logs"][0]).read_text()
    assert ("first words" in kept, "last words" in kept, 2 * half <= len(kept) < 2 * half + 200) == (
        True,
    ) * 3


def test_a_key_with_too_many_parts(user):
    (user.folder / "warpmend.toml").write_text("version = 1\n" + "a." * limit("A TOML key") + "a = 1\n")
    assert_refused(capped(user, "matrix"), f"more than {limit('A TOML key')} dotted parts")


def test_too_many_runs(user):
    most = limit("Runs of a project's test")
    assert_refused(capped(user, "matrix", "--build=true", "--test=true", f"--runs={most + 1}"), str(most))
