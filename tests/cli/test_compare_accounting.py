"""Every line and field of both inputs is compared, set aside for a named reason, or refused."""

import gzip
import os
import struct

import pytest
from test_compare import compare, refusal, summaries

ROWS = "1.0,2.0\n3.0,4.0\n"
SPIKES = "0.5 1\n7.25 2\n"


def set_aside(report):
    """Each reason, with the lines that it names."""
    notes = [finding for finding in report["findings"] if finding["rule"] == "set-aside"]
    return {note["summary"]: [line["text"] for line in note["evidence"]] for note in notes}


@pytest.mark.parametrize(
    "line",
    [
        "CUDA error 700: an illegal memory access was encountered",
        "FAILED: 512 mismatches",
        "Segmentation fault",
        "Speicherzugriffsfehler",
        "Killed",
        "\u6bb5\u9519\u8bef",
        "cudaErrorLaunchFailure",
        "did not converge",
        "PASSED",
        "Run 7 results",
        "checksum 0x7ffe",
        "# 3 steps were redone",
        "# aborted",
        "NA,NA",
        "#DIV/0!,#N/A",
        "?,?",
    ],
)
@pytest.mark.parametrize("header", ["", "x,y\n"])
def test_a_line_that_only_one_file_has_is_a_difference_unless_it_is_a_title(user, line, header):
    for changed in (f"{line}\n{header}{ROWS}", f"{header}{line}\n{ROWS}", f"{header}{ROWS}{line}\n"):
        assert compare(user, header + ROWS, changed)["verdict"] == "different"
        assert compare(user, changed, header + ROWS)["verdict"] == "different"


def test_an_error_above_the_header_is_quoted_and_the_values_stay_in_step(user):
    report = compare(user, "step loss\n1 0.5\n", "CUDA error 700\nstep loss\n1 0.5\n")
    assert 'line 1 of the candidate: "CUDA error 700"' in report["findings"][0]["summary"]
    values = report["parts"][0]["values"]
    assert (values["count"], values["unequal"]) == (2, 0)


def test_what_is_set_aside_is_named_in_every_report(user):
    titled = "Heat flow,\n,\n# Exported: 2024-03-05\nx,y\ntook 3 s\n" + ROWS
    options = ["--ignore", "^took", "--html", "page.html"]
    report = compare(user, "x,y\n" + ROWS, titled, *options)
    assert report["verdict"] == "identical"
    assert set_aside(report) == {
        "Set aside 3 lines of titles or comments that only the candidate has.": [
            "Heat flow,",
            ",",
            "# Exported: 2024-03-05",
        ],
        "Set aside 1 line of the candidate because of --ignore.": ["took 3 s"],
    }
    screen = user.warpmend("compare", "a.txt", "b.txt", *options).stdout
    assert "identical, with 4 lines set aside" in screen
    for text in (screen, (user.folder / "page.html").read_text()):
        assert ("Heat flow" in text, "took 3 s" in text, "4 lines" in text) == (True, True, True)


def test_notes_that_do_not_fit_the_screen_are_counted(user):
    for side, title in (("a", ""), ("b", "Results\n")):
        (user.folder / side).mkdir()
        for number in range(10):
            (user.folder / side / f"{number}.csv").write_text(title + ROWS)
    screen = user.warpmend("compare", "a", "b").stdout
    assert "2 further findings not shown" in screen
    assert "with 10 lines set aside" in screen


def test_between_two_runs_of_a_program_a_title_is_a_difference(user):
    test = 'test -z "$TITLE" || echo "$TITLE"; echo 1.5 2.5'
    line = ["--build=true", "--test", test, "--output=-", "--option=TITLE=", "--option=TITLE=Kaputt"]
    result = user.warpmend("matrix", *line)
    assert (result.returncode, "Kaputt" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    ("reference", "candidate"),
    [
        ("t,T", "T,t"),
        ("t,v", "T,v"),
        ("t (\u00b5s),v", "t (s),v"),
        ("\u03b1_x,\u03b2_x", "\u03b2_x,\u03b1_x"),
        ("E (meV),v", "E (MeV),v"),
        ("x+,x-", "x-,x+"),
        ("x_1_2,v", "x_12,v"),
        ("Mass,mass", "MASS,Mass"),
        ("# x,y", "y,x"),
        ("# x y", "a,b"),
    ],
)
def test_columns_are_not_confused(user, reference, candidate):
    assert compare(user, f"{reference}\n{ROWS}", f"{candidate}\n{ROWS}")["verdict"] == "different"


@pytest.mark.parametrize(
    ("reference", "candidate"),
    [
        ("t,T", "T,t"),
        ("Time (ms),v", "v,time_ms"),
        ("x,y", "Y,X"),
        ("# x,y", "y,x"),
        ("x,y\nm,s", "y,x\ns,m"),
    ],
)
def test_columns_are_paired_by_name(user, reference, candidate):
    report = compare(user, f"{reference}\n{ROWS}", f"{candidate}\n2.0,1.0\n4.0,3.0\n")
    assert report["verdict"] == "identical"


def test_names_that_were_paired_loosely_are_listed(user):
    report = compare(user, "Time (ms),v\n" + ROWS, "time_ms,v\n" + ROWS)
    assert summaries(report) == 'Paired column "Time (ms)" with "time_ms".'


@pytest.mark.parametrize(
    ("reference", "candidate"),
    [
        (ROWS, ROWS + ",\n"),
        (ROWS, ",\n" + ROWS),
        ("x,y\n" + ROWS, "x,y\n,\n" + ROWS),
        (ROWS * 200, ROWS * 150 + ",\n" + ROWS * 50),
        ("1\t2\n3\t4\n", "1\t2\n\t\n3\t4\n"),
        ("x\n1\n2\n", 'x\n1\n""\n2\n'),
        ("1,,2\n3,4,5\n", "1 2\n3 4 5\n"),
        ("v = [1,,2]", "v = [1,2,]"),
        ("x,y\nm,s\n" + ROWS, "y,x\nm,s\n2.0,1.0\n4.0,3.0\n"),
        ("1 2\n" * 2000, "1 2\n" * 2000 + "\0" * 50),
        ("1 2\n" * 2000 + "\0,\1", "1 2\n" * 2000 + "\0;\1"),
        ("0.12345678901234567890123", "0.12345678901234567890124"),
        ("9007199254740993.0", "9007199254740992.0"),
        ("99999999999999999998", "99999999999999999999"),
        ("1e-400", "0"),
        ("x=1.234,5", "x=1.234,05"),
    ],
    ids=lambda text: ascii(text[-30:]),
)
def test_nothing_is_folded_away(user, reference, candidate):
    assert compare(user, reference, candidate)["verdict"] == "different"


def test_a_double_may_be_printed_with_any_number_of_digits(user):
    assert compare(user, f"0.1 {0.1:.17g} 0", f"{0.1:.18e} {0.1:.40f} -0.000")["verdict"] == "identical"
    quad = ("0.12345678901234567890123", "0.12345678901234567890124")
    assert compare(user, *quad, "--rtol", "1e-18")["verdict"] == "within-tolerance"


@pytest.mark.parametrize("above", ["", "step 1\n" * 300, "x,y\n" + ROWS * 150, "1.5;2.5\n" * 300], ids=len)
@pytest.mark.parametrize(
    "values", [("-0,5", "0,5"), ("1,5", "1,05"), ("-0,5 J", "0,5 J"), ("-0,5, 1,5", "0,5, 1,5")], ids=str
)
def test_a_decimal_comma_is_not_taken_for_two_equal_numbers(user, above, values):
    texts = [f"{above}the value is {value}\n" for value in values]
    assert compare(user, *texts, "--decimal", "comma")["verdict"] == "different"
    assert "--decimal comma" in refusal(user, "a.txt", "b.txt")


def test_two_files_with_commas_are_not_taken_for_lists_because_they_line_up(user):
    for name, energy in (("a", "-0,05"), ("b", "0,05")):
        (user.folder / name).write_text(f"E={energy} J\n341,5, -82,1\n")
    assert "--decimal comma" in refusal(user, "a", "b")


def test_a_header_shows_that_a_comma_separates(user):
    texts = [f"name,count\nrun 1,{count}\n" for count in (99, 100)]
    assert compare(user, *texts, "--atol", "1")["findings"] == []


def test_lines_that_are_equal_raise_no_question(user):
    (user.folder / "a").write_text("grid (3,4)\nloss 0.5\n")
    assert user.warpmend("compare", "a", "-", input="grid (3,4)\nloss 0.50\n").returncode == 0


def test_each_column_shows_its_own_decimal_mark(user):
    reference = "x,y\n1.5,-0.25\n2.5,-7.125\n"
    assert compare(user, reference, "x;y\n1,5;-0.25\n2,5;-7.125\n")["verdict"] == "identical"
    assert compare(user, "1.5 7.125\n", "1,5 7,125\n")["verdict"] == "identical"
    assert compare(user, "1.5,7125\n", "1,5;7.125\n", "--decimal", "comma")["verdict"] == "identical"
    assert '"7.125"' in refusal(user, "a.txt", "b.txt")


@pytest.mark.parametrize(
    ("reference", "candidate", "mark", "verdict"),
    [
        ("1234;5\n", "1.234;5\n", "comma", "identical"),
        ("1234;5\n", "1.234;5\n", "point", "different"),
        ("1.5;2\n", "1,5;2\n", "point", "different"),
        ("1234;5\n", "1,234;5\n", "point", "identical"),
        ("1.234,5\n", "1,234;5\n", "comma", "identical"),
    ],
)
def test_a_stated_decimal_mark_outranks_a_guess(user, reference, candidate, mark, verdict):
    assert compare(user, reference, candidate, "--decimal", mark)["verdict"] == verdict


@pytest.mark.parametrize(
    "nan", [b"\xff\xff\xff\x7f", b"\xff\xff\xff\xff", b"\xff\xfe\xc0\x7f"], ids=bytes.hex
)
def test_raw_nans_are_not_read_as_text(user, nan):
    report = compare(user, nan * 1024, nan * 1024, "--dtype", "f32", ending=".dat")
    assert report["parts"][0]["values"]["non_finite"] == 1024
    assert "--dtype" in refusal(user, "a.dat", "b.dat")


@pytest.mark.parametrize("value", [0.7, 0.54, 0.01, 12.078431])
def test_raw_numbers_that_are_printable_are_not_read_as_text(user, value):
    data = struct.pack("<f", value) * 8
    assert compare(user, data, data, "--dtype", "f32", ending="")["parts"][0]["values"]["count"] == 8


def test_text_stays_text_when_a_type_is_given(user):
    for text in ("1.5 2.5 3.5\n", "loss=1.5, 2.5 3.5", "1.5 2.5 3.5\n".encode("utf-16")):
        report = compare(user, text, text, "--dtype", "f64", ending=".dat")
        assert report["parts"][0]["values"]["count"] == 3
    (user.folder / "late").write_bytes(b"1 2\n" * 2000 + b"\xff\xff\xff\x7f")
    assert "goes on as binary" in refusal(user, "late", "late", "--dtype", "f32")


def test_a_packed_file_that_is_cut_short_is_refused(user):
    (user.folder / "a").write_text(ROWS)
    whole = b"\x28\xb5\x2f\xfd\x20" + bytes([len(ROWS), len(ROWS) * 8 + 1, 0, 0]) + ROWS.encode()
    for packed in (gzip.compress(ROWS.encode()), whole):
        assert compare(user, ROWS, packed)["verdict"] == "identical"
        (user.folder / "cut").write_bytes(packed[:-2])
        assert "cut short" in refusal(user, "a", "cut")


def test_what_is_no_file_in_a_folder_is_named(user):
    for side in "ab":
        (user.folder / side).mkdir()
        (user.folder / side / "x").write_text("1")
        (user.folder / side / "last").symlink_to("gone")
    assert list(set_aside(user.report("compare", "a", "b")[1]).values()) == [
        ["last, a link that leads nowhere"]
    ]
    (user.folder / "b/last").unlink()
    os.mkfifo(user.folder / "b/last")
    assert user.report("compare", "a", "b")[1]["verdict"] == "different"


@pytest.mark.parametrize("text", ["", "time cell\n", "# NEST\n"])
def test_two_lists_without_spikes_have_not_agreed(user, text):
    (user.folder / "a").write_text(text)
    assert "hold no spike" in refusal(user, "a", "a", "--spikes")
    assert compare(user, SPIKES, text, "--spikes")["verdict"] == "different"


@pytest.mark.parametrize(
    ("reference", "candidate"),
    [
        (SPIKES, "CUDA error 700\n" + SPIKES),
        (SPIKES, SPIKES + "# 12 spikes were lost\n"),
        ("# seed 1\n" + SPIKES, "# seed 2\n" + SPIKES),
        ("time_ms cell\n" + SPIKES, "time (s) cell\n" + SPIKES),
        ("0.5 1 -65.5\n7.25 2 -64\n", "0.5 1 -65.5\n7.25 2 -63\n"),
        ("t id v\n0.5 1 3\n", "t id w\n0.5 1 3\n"),
        (SPIKES, "0.5 1\n7.25 2 9\n"),
        (SPIKES, "0.5 1 ok\n7.25 2 FAILED\n"),
    ],
)
def test_all_of_a_spike_list_counts(user, reference, candidate):
    assert compare(user, reference, candidate, "--spikes")["verdict"] == "different"


def test_further_columns_of_spikes(user):
    ranked = "0.5 1 0\n7.25 2 1\n"
    assert compare(user, ranked, "7.25 2 1.0\n0.5 1 0\n", "--spikes")["findings"] == []
    assert compare(user, "0.5 1 nan", "0.5 1 -nan", "--spikes", "--nan-equal")["verdict"] == "identical"
    assert "column 3 is NaN" in refusal(user, "a.txt", "b.txt", "--spikes")
    report = compare(user, SPIKES, ranked, "--spikes")
    assert (report["verdict"], list(set_aside(report).values())) == ("identical", [["column 3"]])
    report = compare(user, ranked, "0.5 1 4\n7.25 2 5\n", "--spikes", "--spike-columns", "time,cell,rank")
    assert (report["verdict"], set_aside(report)) == (
        "identical",
        {"Set aside 1 column because of --spike-columns.": ["column 3"]},
    )


@pytest.mark.parametrize("line", ["NA,NA", ",", "0.5:0.75,1"])
def test_a_row_that_is_no_spike_is_refused(user, line):
    (user.folder / "a").write_text(f"time,cell\n{line}\n0.5,1\n7.25,2\n")
    assert "a, line 2: a spike needs" in refusal(user, "a", "a", "--spikes")
