"""`trace` reports the values that survive, in the user's terms, and leaves the program's order alone."""

import json
import sys

import pytest
from trace_programs import SOURCES, marked_line, place_of, simulation, source_of


def test_a_nan_that_is_discarded_is_a_note(tracing):
    (note,) = tracing.findings("nan_that_is_discarded").values()
    assert (note["rule"], note["severity"], place_of(note)) == ("harmless-nan", "note", (0, 1, 7))


def test_the_nan_that_lasts_is_followed_through_copies(tracing):
    found, note = tracing.report("after_a_harmless_nan")[1]["findings"]
    assert (found["launch"], found["fate"], found["inputs"][0]["at_index"]) == (2, "host", -1)
    assert (note["rule"], note["launch"]) == ("harmless-nan", 0)


def test_a_nan_is_not_called_harmless_where_launches_went_unwatched(tracing):
    found = tracing.findings("after_a_harmless_nan", "--kernel", "logarithm")["first-nan"]
    assert (found["launch"], found["fate"]) == (2, "unwatched")


def test_each_origin_is_listed_once(tracing):
    findings = tracing.report("from_two_places")[1]["findings"]
    assert [(found["rule"], *place_of(found)) for found in findings] == [
        ("first-nan", 0, 1, 10),
        ("first-nan", 1, 1, 20),
    ]


def test_an_infinity_that_reaches_the_host(tracing):
    (found,) = tracing.findings("infinite_result").values()
    assert (found["rule"], found["severity"], place_of(found)) == ("infinite-result", "warning", (0, 1, 3))


def test_a_mask_is_not_blamed_for_the_nan_made_of_it(tracing):
    found = tracing.report("of_a_whole_mask")[1]["findings"][0]
    assert (found["rule"], found["launch"]) == ("first-nan", 1)
    assert any("mask" in line["text"] for line in found["evidence"])


def test_stop_ends_the_run_once_the_nan_is_known(tracing):
    result = tracing.user.warpmend("trace", "--json", "--stop", "--", tracing.program, "long_after_a_nan")
    report = json.loads(result.stdout)
    assert (result.returncode, report["program_exit"], report["findings"][0]["index"]) == (1, None, 5)
    assert result.stderr.startswith("warpmend: The first NaN was written by launch 0 (root<float>)")


def test_the_rank_is_named(tracing):
    line = f"RANK=0 {tracing.program} plain_arithmetic; OMPI_COMM_WORLD_RANK=1 {tracing.program} in_fp32"
    assert tracing.user.report("trace", "--", "sh", "-c", line)[1]["findings"][0]["rank"] == 1


def test_the_page_shows_a_slow_blow_up(tracing):
    assert tracing.report("slow_blow_up", "--html", "page.html")[0] == 0
    page = (tracing.user.folder / "page.html").read_text()
    # The largest of the ramp, doubled 100 times.
    assert f"{(1 + 996 / 997) * 2.0**100:g}" in page
    assert ("<svg" in page, "twice" in page) == (True, True)


def test_a_race_between_streams_is_named(tracing):
    found = tracing.findings("streams_that_race")["stream-race"]
    assert "launch 2 (slow_fill) writes it" in found["summary"]
    assert "launch 3 (ratio) reads it" in found["summary"]


def test_a_race_between_a_graphs_branches_is_named(tracing):
    found = tracing.findings("graph_whose_branches_race")["stream-race"]
    assert found["summary"].startswith("Two branches of a graph use the same memory")
    assert ("(slow_fill) writes it" in found["summary"], "(add_one) reads it" in found["summary"]) == (
        True,
        True,
    )


@pytest.mark.parametrize(
    ("case", "printed"),
    [
        ("streams_that_race", None),
        ("graph_whose_branches_race", "nodes added: 0\n1\n"),
        ("graph_with_branches", None),
        ("in_a_tight_loop", None),
        ("loops_that_take_turns", None),
        ("in_an_updated_graph", "nodes added: 0\nnan\n"),
    ],
)
def test_the_program_prints_what_it_prints_untraced(tracing, case, printed):
    plain = tracing.user.run(tracing.program, case).stdout
    assert printed in (plain, None)
    assert tracing.user.warpmend("trace", "--", tracing.program, case).stdout.startswith(plain)


@pytest.mark.parametrize("case", ["streams_that_share_an_array", "graph_with_branches"])
def test_work_side_by_side_on_one_allocation_is_no_race(tracing, case):
    assert tracing.findings(case) == {}


def test_launches_that_repeat_run_as_graphs_and_are_all_watched(tracing):
    status, report = tracing.report("loops_that_take_turns")
    assert (status, report["doubts"], report["watched_launches"]) == (0, [], 5000 + 19 * 300)


@pytest.mark.parametrize(("refusal", "replays"), [({}, 3 * (1010 - 128)), ({"REFUSE_NEW_ARGUMENTS": "1"}, 0)])
def test_a_tight_loop_runs_as_graphs_where_the_driver_takes_them(simulated, refusal, replays):
    simulated.user.env |= {"SHOW_REPLAYS": "1"} | refusal
    result = simulated.user.warpmend("trace", "--json", "--", simulated.program, "in_a_tight_loop")
    assert (json.loads(result.stdout)["findings"][0]["launch"], result.stderr.count("replay\n")) == (
        3001,
        replays,
    )


def test_an_update_that_only_the_scans_prevent_still_works(simulated):
    simulated.user.env["REFUSE_LARGE_UPDATES"] = "1"
    result = simulated.user.warpmend("trace", "--json", "--", simulated.program, "in_an_updated_graph")
    report = json.loads(result.stdout)
    assert (result.stderr, report["program_exit"]) == ("nodes added: 0\nnan\n", 0)
    assert (report["outcome"], "after a change" in report["unwatched"][0]) == ("could-not-tell", True)


def test_the_program_gets_the_memory_that_the_tracer_held(simulated):
    simulated.user.env["GPU_MEBIBYTES"] = "32"
    status, report = simulated.report("memory_that_runs_out")
    assert (status, report["program_exit"], report["findings"]) == (3, 0, [])
    assert "no memory left" in report["unwatched"][0]


def test_a_kernel_that_a_library_only_asked_for_is_no_failed_launch(simulated):
    assert simulated.findings("kernel_that_nccl_does_without") == {}
    assert list(simulated.findings("kernel_that_the_gpu_lacks")) == ["no-kernel-image"]


def test_a_graphs_launch_is_placed_where_it_was_captured(tracing):
    stack = tracing.findings("in_a_graph_replay")["first-nan"]["stack"]
    places = [source_of({"source": frame}) for frame in stack if "file" in frame]
    assert marked_line(SOURCES / "streams.cuh", "The graph's NaN") in places


def test_a_python_programs_line_and_module_come_from_its_only_run(simulated):
    script = SOURCES / "python_caller.py"
    library = simulation(simulated.folder, as_library=True)
    _, report = simulated.user.report("trace", "--", sys.executable, script, library)
    found = report["findings"][0]
    assert (source_of(found), report["runs"]) == (marked_line(script, "is made here"), 1)
    assert found["module"] == "Model.blocks.1"
    assert [frame["function"] for frame in found["stack"]][-2:] == ["größe", "<module>"]
