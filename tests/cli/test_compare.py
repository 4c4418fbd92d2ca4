"""`warpmend compare` on text, tables, folders and spikes."""

import gzip
import os
import random
import re
from html.parser import HTMLParser

import pytest

TABLE = "step,energy,label\n1,1234.5,up\n2,-0.25,down\n3,0.001,up\n"


def compare(user, reference, candidate, *options, ending=".txt"):
    for name, content in (("a", reference), ("b", candidate)):
        (user.folder / f"{name}{ending}").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
    status, report = user.report("compare", f"a{ending}", f"b{ending}", *options)
    assert status == (report["verdict"] == "different")
    return report


def summaries(report):
    return " ".join(finding["summary"] for finding in report["findings"])


def refusal(user, *arguments):
    result = user.warpmend("compare", *arguments)
    assert result.returncode == 2, result.stdout
    return result.stderr


@pytest.mark.parametrize(
    ("reference", "candidate", "options", "verdict"),
    [
        ("1.0 -0.0", "1.00 0", [], "identical"),
        ("1.0", "1.1", [], "different"),
        ("1.0", "1.1", ["--atol", "0.1"], "within-tolerance"),
        ("1.0", "1.5000000000000002", ["--atol", "0.5"], "different"),
        ("100", "129", ["--rtol", "0.29"], "within-tolerance"),
        ("100", "129.00001", ["--rtol", "0.29"], "different"),
        ("0", "1e-30", ["--rtol", "0.5"], "different"),
        ("100", "103", ["--rtol", "0.02", "--atol", "1"], "within-tolerance"),
        ("1", "1.0000000000000004", ["--ulp", "2"], "within-tolerance"),
        ("1", "1.0000000000000007", ["--ulp", "2"], "different"),
        ("1", "1.0000002", ["--ulp", "2", "--dtype", "f32"], "within-tolerance"),
        ("3 4 0", "3 4 0.5", ["--l2", "0.1"], "within-tolerance"),
        ("3 4 0", "3 4 0.51", ["--l2", "0.1"], "different"),
        ("3 4 0", "3 4 0.5", ["--l2", "0.1", "--atol", "0.1"], "different"),
        ("1 nan", "1 nan", ["--rtol", "1"], "different"),
        ("1 nan", "1 -nan(ind)", ["--nan-equal"], "identical"),
        ("1 2", "1 nan", ["--nan-equal", "--l2", "1"], "different"),
        ("inf -inf", "1.#INF00 -Infinity", [], "identical"),
        ("inf", "1e308", ["--rtol", "1"], "different"),
        ("1e400", "2e400", [], "different"),
        ("9007199254740993", "9007199254740992", [], "different"),
        ("loss=0.5, t:[1.25ms]", "loss=0.5001, t:[1.25ms]", ["--atol", "1e-3"], "within-tolerance"),
        ("layer1 0.5", "layer2 0.5", ["--atol", "5"], "different"),
        ("info 1", "info 1", [], "identical"),
        ("took 3 s\nx 1", "took 9 s\nx 1", ["--ignore", "^took"], "identical"),
        ("converged\n1 2\n3 4", "diverged\n1 2\n3 4", [], "different"),
        ("E = 1.5\n1 2\n3 4\n5 6", "1 2\n3 4\n5 6", [], "different"),
        ("# E 1.5\n1 2", "# E 2.5\n1 2", [], "different"),
        ("1,,2\n4,5,6", "1,2,\n4,5,6", [], "different"),
    ],
)
def test_verdicts(user, reference, candidate, options, verdict):
    assert compare(user, reference, candidate, *options)["verdict"] == verdict


SAVED_FORMS = {
    "crlf": TABLE.replace("\n", "\r\n"),
    "cr": TABLE.replace("\n", "\r"),
    "utf-16": TABLE.encode("utf-16"),
    "byte-order mark": TABLE.encode("utf-8-sig"),
    "gzip": gzip.compress(TABLE.encode()),
    "tabs": TABLE.replace(",", "\t"),
    "blanks": TABLE.replace(",", "   "),
    "decimal commas": TABLE.replace(",", ";").replace(".", ","),
    "decimal commas between blanks": TABLE.replace(",", " ").replace(".", ","),
    "thousands points": "sep=;\n" + TABLE.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "thousands commas": TABLE.replace("1234.5", '"1,234.5"'),
    "fortran": TABLE.replace("1234.5", "0.12345D+04").replace("0.001", "1.0d-3"),
    "titles": "Results of the run,,\n,,\n\n# exported 2024-03-05\n" + TABLE,
    "units": TABLE.replace("label\n", "label\n-,J,\n"),
    "full-width digits": TABLE.replace("0.001", "\uff10\uff0e\uff10\uff10\uff11"),
    "accountant's minus": TABLE.replace("-0.25", "(0.25)"),
    "no header": TABLE.split("\n", 1)[1],
    "column order": 'Label,"Energy ",STEP\nup,1234.5,1\ndown,-0.25,2\nup,0.001,3\n',
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_table_reads_the_same_however_it_was_saved(user, form):
    report = compare(user, TABLE, SAVED_FORMS[form], ending=".csv")
    assert (report["verdict"], report["parts"][0]["values"]["count"]) == ("identical", 6)
    worst = compare(user, TABLE.replace("-0.25", "-0.5"), SAVED_FORMS[form])["parts"][0]["values"]["worst"]
    assert (worst["where"], worst["candidate"]) == ("line 3, column energy", -0.25)


def test_a_comma_that_changes_the_verdict_is_asked_about(user):
    assert compare(user, "1,5\n2,25\n", "1.5\n2.25\n")["verdict"] == "identical"
    assert compare(user, "1,5\n2,25\n", "1,5\n2,26\n")["verdict"] == "different"
    assert compare(user, "1,5\n2,25\n", "1,05\n2,25\n", "--decimal", "point")["verdict"] == "identical"
    assert compare(user, "1,5\n2,25\n", "1,05\n2,25\n", "--decimal", "comma")["verdict"] == "different"
    assert re.search(r'b.txt, line 1 has "1,05".*--decimal', refusal(user, "a.txt", "b.txt"))


def test_a_decimal_comma_far_down_is_not_misread(user):
    text = "1;2\n" * 500 + "1,5;2\n"
    assert compare(user, text, text.replace(",5", ".5"), "--decimal", "comma")["verdict"] == "identical"
    assert "line 501" in refusal(user, "a.txt", "b.txt")


@pytest.mark.parametrize(
    ("candidate", "message"),
    [
        (TABLE + "4,1,up\n5,1,up\n", "the candidate has 2 more lines, from line 5"),
        (TABLE.replace(",down", ""), "line 3 of the reference has 1 more item"),
        ("step,energy\n1,1234.5\n2,-0.25\n3,0.001\n", 'column "label" is only in the reference'),
        (TABLE.replace("-0.25", ""), 'line 3, column energy: "-0.25" against nothing'),
        ("", "the reference has 4 more lines"),
    ],
)
def test_shapes_are_a_clear_finding(user, candidate, message):
    assert message in compare(user, TABLE, candidate)["findings"][0]["summary"]


def test_first_worst_and_histogram(user):
    report = compare(user, "1\n1\n1\n1\n1\n", "1\n1.00000002\n1.002\n1.5\n1.003\n", "--rtol", "1e-6")
    values = report["parts"][0]["values"]
    assert (values["first"]["line"], values["worst"]["line"], values["beyond_tolerance"]) == (3, 4, 3)
    assert [(bin["from"], bin["count"]) for bin in values["histogram"]] == [(1e-8, 1), (1e-3, 2), (0.1, 1)]
    screen = user.warpmend("compare", "a.txt", "b.txt").stdout
    assert "line 4, column 1: 1 against 1.5" in screen
    assert re.search(r"from 1e-3 +2 +#", screen)


def test_rounding_is_told_from_a_bug_and_the_advice_works(user):
    finding = compare(user, "1.5 2.5", "1.5000001 2.5")["findings"][0]
    assert finding["rule"] == "rounding-differences"
    advice = re.search(r"--rtol [^;]+", finding["remedies"][0]["summary"])[0].split()
    assert compare(user, "1.5 2.5", "1.5000001 2.5", *advice)["verdict"] == "within-tolerance"
    found = compare(user, "1.5 2.5", "1.6 2.5")["findings"][0]
    assert (found["cause"], found["rule"]) == ("result-mismatch", "values-differ")


def test_one_very_long_line(user):
    numbers = [f"{i}.25" for i in range(700_000)]
    report = compare(user, " ".join(numbers), ", ".join([*numbers[:-1], "7"]))
    assert report["parts"][0]["values"]["first"]["column"] == 700_000
    assert report["parts"][0]["shape_mismatches"] == 0


def test_noise_sets_a_tolerance_for_each_column(user):
    def run(seed, fault=0.0):
        noise = random.Random(seed)
        return "".join(f"{1 + noise.gauss(0, 1e-3)} {1 + noise.gauss(0, 1e-9) + fault}\n" for _ in range(50))

    for seed in (1, 2):
        (user.folder / f"run{seed}").write_text(run(seed))
    assert compare(user, run(0), run(3), "--noise", "run1", "run2")["verdict"] == "within-tolerance"
    assert compare(user, run(0), run(3, fault=1e-6), "--noise", "run1", "run2")["verdict"] == "different"
    assert user.warpmend("compare", "--noise", "run1", "run2", "a.txt", "run1").returncode == 0
    (user.folder / "short").write_text("1 1\n")
    assert "more than noise" in refusal(user, "a.txt", "b.txt", "--noise", "short")


def test_folders_pair_their_files_by_name(user):
    files = {
        "a/same": "1",
        "b/same": "1",
        "a/in/x": "1",
        "b/in/x": "1.01",
        "a/lost": "1",
        "a/p": "\0\1",
        "b/p": "\0\2",
    }
    for name, content in files.items():
        (user.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (user.folder / name).write_text(content)
    for side in "ab":
        (user.folder / side / "loop").symlink_to(".")
    status, report = user.report("compare", "a", "b", "--rtol", "0.1")
    verdicts = {part["name"]: part["verdict"] for part in report["parts"]}
    assert status == 1
    assert verdicts == {
        "in/x": "within-tolerance",
        "lost": "different",
        "p": "different",
        "same": "identical",
    }


def spikes(change=lambda time, cell: time, seed=0):
    events = [(change(10 * step + cell / 8, cell), cell) for step in range(100) for cell in range(20)]
    random.Random(seed).shuffle(events)
    return "".join(f"{time:.3f} {cell}\n" for time, cell in events if time is not None)


def test_late_spikes_are_rounding(user):
    late = spikes(lambda time, cell: time + 0.05 * (time >= 800 and cell < 2), seed=1)
    report = compare(user, spikes(), late, "--spikes", "--time-tolerance", "0.05")
    found = report["parts"][0]["spikes"]
    assert (report["verdict"], found["shifted"], found["drift_begins"]) == ("within-tolerance", 40, 800)
    report = compare(user, spikes(), late, "--spikes", "--time-tolerance", "0.025")
    found = report["parts"][0]["spikes"]
    assert (found["shifted_beyond_tolerance"], found["missing"], found["extra"]) == (40, 0, 0)
    assert "--time-tolerance 0.05" in report["findings"][0]["remedies"][0]["summary"]
    (user.folder / "again").write_text(late)
    assert compare(user, spikes(), late, "--spikes", "--noise", "again")["verdict"] == "within-tolerance"


def test_a_silent_cell_is_not_rounding(user):
    silent = spikes(lambda time, cell: None if cell == 7 else time) + "5.5 3\n"
    report = compare(user, spikes(), silent, "--spikes", "--time-tolerance", "1")
    found = report["parts"][0]["spikes"]
    assert (found["silent_cells"], found["missing"], found["extra"]) == ([7], 100, 1)
    assert "Cell 7 fell silent" in summaries(report)


@pytest.mark.parametrize(
    "saved",
    [
        "# NEST version: 3.4\nsender\ttime_ms\n2\t7.25\n1\t0.5\n",
        "0,5;1\r\n7,25;2\r\n",
        "0,5 1\n7,25 2\n",
        "t,gid\n7.25,2\n.5,1.0\n",
    ],
)
def test_spike_lists_as_simulators_save_them(user, saved):
    assert compare(user, "0.5 1\n7.25 2\n", saved, "--spikes")["verdict"] == "identical"


@pytest.mark.parametrize("time", ["n/a", "#DIV/0!", "about 0.5"])
def test_a_damaged_spike_is_not_taken_for_a_title(user, time):
    (user.folder / "a").write_text(f"time,cell\n{time},1\n1200.25,2\n7.125,1\n")
    assert "a, line 2: a spike needs" in refusal(user, "a", "a", "--spikes")


def test_swapped_spike_columns_are_named(user):
    assert (
        compare(user, "1 0.5\n", "1 0.5\n", "--spikes", "--spike-columns", "cell,time")["verdict"]
        == "identical"
    )
    assert "--spike-columns cell,time" in refusal(user, "a.txt", "b.txt", "--spikes")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["one", "absent"], "cannot read absent: No such file"),
        (["one", "."], ". is a folder and one is not"),
        (["empty", "empty"], "nothing to compare"),
        (["one", "one", "--rtol", "-1"], "--rtol takes a number"),
        (["one", "one", "--atol", "0,1"], "--atol takes a number"),
        (["one", "one", "--ulp", "1.5"], "whole number"),
        (["one", "one", "--ignore", "("], "bad regular expression"),
        (["one", "one", "--time-tolerance", "1"], "needs --spikes"),
        (["one", "one", "--spikes"], "one, line 1: a spike needs"),
        (["one", "empty", "--html", "./one"], "would overwrite"),
    ],
)
def test_bad_input_is_named(user, arguments, message):
    (user.folder / "one").write_text("1\n")
    (user.folder / "empty").touch()
    assert message in refusal(user, *arguments)


def test_the_page_replaces_neither_a_link_nor_a_pipe(user):
    (user.folder / "link").symlink_to("target")
    (user.folder / "target").touch()
    compare(user, "1", "2", "--html", "link")
    assert "<svg" in (user.folder / "target").read_text()
    os.mkfifo(user.folder / "pipe")
    assert "not a regular file" in refusal(user, "a.txt", "b.txt", "--html", "pipe")


def test_standard_input(user):
    (user.folder / "one").write_text("1.5\n")
    assert user.warpmend("compare", "one", "-", input="1.50\n").returncode == 0


def tags_of(page):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.feed(page.read_text())
    return tags


def test_the_page_plots_and_keeps_text_as_text(user):
    compare(user, "<script>x</script> 1 2", "<img/src=x>\x07 1 2.5", "--html", "page.html")
    tags = tags_of(user.folder / "page.html")
    assert tags.count("svg") == 2
    assert not {"script", "img", "link"} & set(tags)
    assert "\x07" not in user.warpmend("compare", "a.txt", "b.txt").stdout
    compare(user, spikes(), spikes(lambda time, cell: time + (cell == 3)), "--spikes", "--html", "page.html")
    assert "shifted too far" in (user.folder / "page.html").read_text()
