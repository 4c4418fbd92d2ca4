"""Each figure in docs/limits.md is the one in the code."""

import re

from conftest import ROOT

# A row's first cell: its figure, the file under src/, and what that file must hold.
SOURCES = {
    "gzip or zstd, unpacked": (
        "200 times its size, plus 1 GiB",
        "util/decompress.cpp",
        "expansion = 200;",
        "= 1024 * mebibyte",
    ),
    "A zstd window": ("128 MiB", "util/decompress.cpp", "limit of 128 MiB"),
    "A FIFO as a log or result": ("5 s", "os/posix/input_stream.cpp", "for_writer{5}"),
    "`warpmend.toml`": ("1 MiB", "cli/project_options.cpp", "read_file(file, mebibyte)"),
    "A rule file": ("1 MiB", "diagnose/rules/rule_book.cpp", "largest_rule_file = mebibyte;"),
    "A table, or a source file of a suite": ("16 MiB", "os/files.hpp", "limit = 16 * mebibyte"),
    "A TOML key": ("32", "catalog/data_table.cpp", "most_key_parts = 32;"),
    "JSON that warpmend saved and reads back": (
        "5 million values, 32 levels deep, 200 keys",
        "util/json.cpp",
        "values = 5'000'000;",
        "nesting = 32;",
        "keys = 200;",
    ),
    "Errors of one kind": ("4000", "diagnose/log/event_scanner.cpp", "of_a_rule = 4000;"),
    "One message": ("2 KiB", "diagnose/log/event_scanner.cpp", "match_reach = 2048;"),
    "Causes in a report": ("24", "diagnose/rules/folding.cpp", "most_groups = 24;"),
    "The report for `--machine`": ("4 MiB", "commands/explain/saved_machine.cpp", "report = 4 * mebibyte"),
    "One cubin or piece of PTX, unpacked": ("1 GiB", "binary/formats/fatbin.hpp", "image = 1024 * mebibyte"),
    "All device code of a file, unpacked": (
        "200 times its size, plus 1 GiB",
        "binary/verdict/code_inventory.cpp",
        "+= 200 *",
        "allowance = largest_image",
    ),
    "Fatbin containers in a file": ("1 million", "binary/formats/fatbin.hpp", "containers = 1'000'000;"),
    "Different sets of targets in a file": ("2000", "binary/verdict/code_inventory.cpp", "most_builds = 2000;"),
    "One member of a ZIP, unpacked": ("8 GiB", "binary/formats/zip.cpp", "member = 8192 * mebibyte"),
    "A member that is unpacked in memory": ("16 MiB", "binary/formats/zip.cpp", "memory = 16 * mebibyte"),
    "All of a ZIP, unpacked": (
        "100 times its size, plus 256 MiB",
        "binary/formats/zip.cpp",
        "expansion = 100;",
        "= 256 * mebibyte",
    ),
    "ZIPs within ZIPs": ("2 deep", "binary/verdict/file_walk.cpp", "deepest_nesting = 2;"),
    "One function in the lint": ("8 million", "binary/ptx/body.cpp", "instructions = 8'000'000;"),
    "A line of a table": ("4 MiB", "numerics/line_reader.cpp", "piece = 4 * mebibyte"),
    "All of an `.npz`, unpacked": (
        "200 times its size, plus 4 GiB",
        "numerics/npz_file.cpp",
        "expansion = 200;",
        "= 4096 * mebibyte",
    ),
    "An array in Fortran order whose partner is not": (
        "2 GiB",
        "numerics/array_reader.cpp",
        "= 2048 * mebibyte",
    ),
    "Spikes": ("200 million", "numerics/spike_reader.cpp", "most_spikes = 200'000'000;"),
    "Output kept of a build": ("The first and last 4 MiB", "os/process.hpp", "limit = 8 * mebibyte"),
    "Output kept of a compiler": ("512 KiB", "../agents/capture.c", "most_output = 512 * 1024"),
    "Failed compiles examined": ("32", "commands/fix/search/failure_reader.cpp", "most_failed_calls = 32;"),
    "Faults mended one after another": ("12", "commands/fix/search/search.cpp", "longest_plan = 12;"),
    "Build files read": ("2000", "project/project.cpp", "most_build_files = 2000;"),
    "A project that is searched for the results of earlier builds": ("200,000", "project/inventory.hpp", "entries = 200'000;"),
    "A folder beside the project that is searched for them": ("5000", "trial/fresh_checkout.cpp", "entries = 5000;"),
    "A copy under Landlock": ("1 GiB", "sandbox/copy/tree_copy.cpp", "linking = 1024 * mebibyte"),
    "A copy with `--sandbox none`": ("20 GiB", "sandbox/copy/tree_copy.cpp", "bytes = 20 * bytes_before_linking"),
    "Names or secrets that [redaction](sharing.md) follows through a report": ("500", "render/redaction.cpp", "= 500;"),
    "A result file of a suite's test": ("16 MiB", "commands/validate/result_contents.cpp", "= 16 * mebibyte"),
    "A saved report of `validate`": ("512 MiB", "commands/validate/validate_json.cpp", "= 512 * mebibyte"),
    "Its table, also after `--merge`": (
        "500 toolchains and 20,000",
        "commands/validate/validation_summary.cpp",
        "toolchains = 500;",
        "results = 20'000;",
    ),
    "Cells of a matrix": ("20,000", "commands/matrix/planning.cpp", "most_cells = 20'000;"),
    "Runs of a project's test": ("10,000", "trial/trial.hpp", "runs = 10'000;"),
    "A patch": ("256 MiB", "commands/matrix/workarounds.cpp", "(file, 256 * mebibyte)"),
    "A JUnit file that a test writes": ("256 MiB", "trial/trial.cpp", "(file, 256 * mebibyte)"),
    "Tasks in a Slurm array": ("1000", "commands/matrix/slurm.cpp", "most = 1000;"),
    "Culprits that `bisect` finds": ("32", "commands/bisect/narrowing.cpp", "most_groups = 32;"),
    "Cached programs": ("Dropped after 30 days", "os/posix/cache_files.cpp", "days longest_unused{30}"),
    "Stored cells": ("Dropped after 30 days", "os/posix/cache_files.cpp", "days longest_unused{30}"),
    "Buffers copied for a launch": (
        "512 MiB, or 4 GiB",
        "commands/trace/trace.cpp",
        "summary_limit = 512 *",
        "dump_limit = 4096 *",
    ),
    "Launches that `--repeat` compares": ("The first 10 million", "commands/trace/board_reader.cpp", "= 10'000'000;"),
    "Scans in one graph": ("16,384", "../agents/trace/protocol.hpp", "step_slots = 16384;"),
    "PTX read of a module": ("128 MiB", "commands/trace/device_code.cpp", "ptx = 128 * mebibyte"),
    "All of `fix`": ("4 h", "commands/fix/fix_command.cpp", 'budget = "4h"'),
    "A build under `fix` that prints nothing": ("30 min", "commands/fix/fix_command.cpp", 'timeout = "30m"'),
    "A run under `trace`": ("24 h", "commands/trace/trace_command.cpp", 'timeout = "24h"'),
    "A build or test under `matrix` or `bisect`": ("1 h", "trial/trial.hpp", "time_limit = 3600"),
    "A run under `validate`": ("60 s", "commands/validate/validate.hpp", "time_limit{60}"),
    "A compile under `validate`": ("15 min", "commands/validate/suite_builder.cpp", "time_limit{900}"),
    "`doctor`'s test program": (
        "3 min to compile or link, 60 s",
        "commands/doctor/toolchain_proof.cpp",
        "Seconds(180)",
        "Seconds(60)",
    ),
    "Asking a tool for its version": ("20 s", "os/posix/process.cpp", "time_limit = Seconds(20)"),
    "Asking the driver, or nvcc for its settings": ("30 s", "os/process.hpp", "time_limit{30}"),
    "`module load`": ("5 min", "commands/matrix/modules.cpp", "Seconds(300)"),
    "A git command": ("10 min", "trial/repository.cpp", "Seconds(600)"),
    "One of Slurm's commands": ("2 min", "commands/matrix/slurm.cpp", "Seconds(120)"),
    "A Slurm controller that does not answer": ("10 min", "commands/matrix/slurm_run.cpp", "outage{600}"),
    "Installing a toolchain": ("1 h", "toolchain/installer.cpp", "time_limit{3600}"),
}


def test_the_page_agrees_with_the_code():
    rows = dict(re.findall(r"(?m)^\|([^|]+)\|([^|]*\d[^|]*)\|$", (ROOT / "docs/limits.md").read_text()))
    assert rows.keys() == SOURCES.keys()
    for what, (figure, file, *constants) in SOURCES.items():
        assert re.match(rf"{re.escape(figure)}\b", rows[what]), what
        source = (ROOT / "src" / file).read_text()
        assert all(constant in source for constant in constants), what
