"""Merging saved reports of `warpmend validate`, and holding them against a baseline."""

import json
from xml.etree import ElementTree

import pytest
from site_suite import SYSTEM_GCC, add_test


def save(user, name, toolchain, gpu="H200", encoding="utf-8", **statuses):
    results = [
        {"toolchain": toolchain, "test": test, "group": "bugs", "status": status}
        for test, status in statuses.items()
    ]
    report = {"schema": 1, "toolchains": [{"name": toolchain, "gpu": gpu}], "results": results}
    (user.folder / name).write_text(json.dumps(report), encoding=encoding)


def test_an_upgrade_fails_only_on_what_is_new(user):
    save(user, "old", "cuda@12.4", encoding="utf-16", a="fail", b="crash", c="pass", d="skipped")
    save(user, "better", "cuda@13.2", a="pass", b="crash", c="pass", d="pass")
    save(user, "worse", "cuda@13.2", a="pass", b="crash", c="fail", d="fail", e="crash")
    assert user.warpmend("validate", "--merge", "better").returncode == 1
    assert (
        user.warpmend("validate", "--merge", "better", "--baseline", "old", "--junit", "j.xml").returncode
        == 0
    )
    assert ElementTree.parse(user.folder / "j.xml").getroot().get("errors") == "0"

    status, report = user.report("validate", "--merge", "worse", "--baseline", "old")
    assert (status, [result["change"] for result in report["results"]]) == (
        1,
        ["fixed", "known", "broken", "new", "new"],
    )
    assert [finding["rule"] for finding in report["findings"] if finding["severity"] == "error"] == [
        "c",
        "d",
        "e",
    ]
    screen = user.warpmend("validate", "--merge", "worse", "--baseline", "old").stdout
    assert "Fixed   a\nBroken  c\nNew     d and e\n" in screen


def test_a_toolchain_is_held_against_itself_where_the_baseline_has_it(user):
    save(user, "one", "cuda@12.4", a="pass")
    save(user, "two", "cuda@13.2", a="fail")
    (user.folder / "old").write_text(user.warpmend("validate", "--json", "--merge", "one", "two").stdout)
    save(user, "now", "cuda@12.4", a="fail")
    assert (
        user.report("validate", "--merge", "now", "--baseline", "old")[1]["results"][0]["change"] == "broken"
    )


def test_a_skip_never_replaces_a_result(user):
    save(user, "node", "cuda@12.4", a="pass", b="fail")
    save(user, "login", "cuda@12.4", gpu="", a="skipped", c="crash")
    save(user, "again", "cuda@12.4", b="pass")
    report = user.report("validate", "--merge", "node", "login", "again")[1]
    assert [(result["test"], result["status"]) for result in report["results"]] == [
        ("a", "pass"),
        ("b", "pass"),
        ("c", "crash"),
    ]
    assert [toolchain["gpu"] for toolchain in report["toolchains"]] == ["H200"]


def test_different_gpus_get_a_column_each(user):
    save(user, "one", "cuda@12.4", a="pass")
    save(user, "two", "cuda@12.4", gpu="T4", a="fail")
    results = user.report("validate", "--merge", "one", "two")[1]["results"]
    assert [(each["toolchain"], each["status"]) for each in results] == [
        ("cuda@12.4 on H200", "pass"),
        ("cuda@12.4 on T4", "fail"),
    ]


def test_a_damaged_or_foreign_report_is_named(user):
    save(user, "odd", "cuda@12.4", a="splendid")
    (user.folder / "newer").write_text('{"schema": 2, "results": []}')
    (user.folder / "foreign").write_text('{"schema": 1, "verdict": "identical"}')
    for name, message in (
        ("odd", '"splendid" is no known value'),
        ("newer", "schema 2"),
        ("foreign", "another command"),
    ):
        result = user.warpmend("validate", "--merge", name)
        assert result.returncode == 2
        assert f"cannot read {name}" in result.stderr
        assert message in result.stderr


def save_cells(user, name, cells):
    results = [{"toolchain": f"t{column}", "test": f"x{row}", "status": "pass"} for column, row in cells]
    (user.folder / name).write_text(json.dumps({"schema": 1, "results": results}))


@pytest.mark.parametrize(
    ("cells", "limit"),
    [
        ([(0, 0)] * 20_001, "20000 results"),
        ([(each, each) for each in range(200)], "20000 results"),
        ([(each, 0) for each in range(501)], "500 toolchains"),
    ],
    ids=["long", "sparse", "wide"],
)
def test_a_report_too_large_to_draw_is_refused(user, cells, limit):
    save_cells(user, "large", cells)
    result = user.warpmend("validate", "--merge", "large")
    assert result.returncode == 2
    assert f"cannot read large: it is past the limit of {limit}" in result.stderr


def test_reports_that_are_too_large_only_together_are_refused(user):
    save_cells(user, "wide", [(each, 0) for each in range(200)])
    save_cells(user, "long", [(0, each) for each in range(200)])
    assert [user.warpmend("validate", "--merge", name).returncode for name in ("wide", "long")] == [0, 0]
    result = user.warpmend("validate", "--merge", "wide", "long")
    assert result.returncode == 2
    assert "cannot merge these reports" in result.stderr


def test_tests_that_were_not_run_earn_no_good_word(user):
    add_test(user.folder / "suite", "site", "return 1;")
    arguments = ("--toolchain", SYSTEM_GCC, "--suite=suite", "--only=site")
    user.warpmend("validate", *arguments, "--build-only=built", "--html=p.html")
    assert "built, not run" in (user.folder / "p.html").read_text()
