"""Names and log text with quotes, $(), newlines, escape codes, stray bytes and HTML stay text everywhere."""

import json
import os
import re
import xml.etree.ElementTree as ET
from html.parser import HTMLParser

import pytest
from conftest import toolchain
from hard_conditions import assert_refused, capped, script
from site_suite import SYSTEM_GCC, add_test
from test_explain import RULE

ON_ONE_LINE = os.fsdecode(b"a'b\"c $(touch pwned) `touch pwned` \x1b[31m\x07\xc2\x9b\xff <img src=x> ]]> ```")
NASTY = ON_ONE_LINE + "\n::error::x"
OBEYED = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def text_of(result):
    """Fails unless both streams are UTF-8 that a terminal only shows."""
    text = (result.stdout + result.stderr).decode()
    assert not OBEYED.search(text), text
    assert not re.search("(?m)^::error::x", text)
    return text


def shown(user, *arguments, **options):
    return text_of(capped(user, *arguments, text=False, **options))


def check_page(file):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(file.read_text())
    assert "pwned" in file.read_text()
    assert "img" not in tags


def check_junit(file):
    assert "<img src=x>" in "".join(f"{node.attrib}{node.text}" for node in ET.parse(file).iter())


def check_markdown(text):
    prose = re.sub(r"(?ms)^ *(`{3,})\n.*?^ *\1$", "", text)
    assert "pwned" in text
    assert not re.search(r"(?<!\\)<img", prose)


@pytest.fixture
def user(user):
    yield user
    assert not list(user.home.parent.rglob("pwned"))


@pytest.mark.parametrize(
    "line",
    [
        ["explain", NASTY],
        ["explain", "--gpu", NASTY],
        ["inspect", NASTY],
        ["compare", NASTY, NASTY],
        ["fix", "--", re.sub("[ =]", "_", NASTY)],
        ["validate", "--only", NASTY],
        ["matrix", "--build=true", "--toolchain", NASTY],
        ["bisect", "--build=true", "--good", NASTY],
        ["toolchain", "install", NASTY],
        ["rules", NASTY],
    ],
    ids=lambda line: line[0],
)
def test_in_an_error(user, line):
    assert "pwned" in shown(user, *line)


def test_in_a_log(user):
    text = ON_ONE_LINE.replace("\x1b[31m", "\x1b\x1b")
    (user.folder / "log").write_bytes(
        os.fsencode(f"a.cu:1:1: fatal error: {text}: No such file or directory\n")
    )
    assert "pwned" in shown(user, "explain", "log")
    check_markdown(shown(user, "explain", "log", "--format=markdown"))
    assert len(shown(user, "explain", "log", "--format=github").splitlines()) == 1
    assert "pwned" in shown(user, "explain", "log", "--json")


def test_in_the_names_of_a_file_and_a_kernel(user):
    symbol = "k" * len(os.fsencode(NASTY))
    (user.folder / "k.cu").write_text(f'extern "C" __global__ void {symbol}() {{}}')
    user.run(toolchain("cuda-13.2") / "bin/nvcc", "-cubin", "-arch=sm_80", "k.cu")
    cubin = (user.folder / "k.cubin").read_bytes().replace(symbol.encode(), os.fsencode(NASTY.upper()))
    (user.folder / NASTY).write_bytes(cubin)
    line = ["--kernels", "--gpu=90", NASTY]
    for text in (shown(user, "inspect", *line), str(user.report("inspect", *line)[1])):
        assert ("pwned" in text, "PWNED" in text) == (True, True)


def test_in_results(user):
    for side, value in (("a", 1), ("b", 2)):
        (user.folder / side).mkdir()
        (user.folder / side / NASTY).write_bytes(
            os.fsencode(f"{'plain ' * 99}\n{side}{ON_ONE_LINE} {value}\n")
        )
    assert "pwned" in shown(user, "compare", "a", "b", "--html=page.html")
    assert user.report("compare", "a", "b")[1]["verdict"] == "different"
    check_page(user.folder / "page.html")


def test_utf16_keeps_characters_beyond_the_basic_plane(user):
    (user.folder / "a").write_bytes("state \U0001f7e2 1\n".encode("utf-16"))
    for mark, status in (("\U0001f7e2", 0), ("\U0001f534", 1)):
        (user.folder / "b").write_bytes(f"state {mark} 1\n".encode())
        assert user.warpmend("compare", "a", "b").returncode == status


def test_in_a_matrix(user):
    user.folder /= NASTY
    user.folder.mkdir()
    line = [
        "--option",
        f"A={NASTY}",
        "--option=A=",
        "--build=true",
        '--test=printf "error: %s" "$A"; [ -z "$A" ]',
    ]
    files = ["--html=page.html", "--junit=tests.xml", "--markdown=table.md"]
    assert "pwned" in shown(user, "matrix", "-v", *line, *files)
    assert [cell["status"] for cell in user.report("matrix", *line)[1]["cells"]] == ["test-failed", "pass"]
    check_page(user.folder / "page.html")
    check_junit(user.folder / "tests.xml")
    shown(user, "matrix", "--option", f"A={NASTY}", "--build=true", "--markdown=table.md")
    check_markdown((user.folder / "table.md").read_text())


def test_in_what_a_suite_test_prints(user):
    user.env["SAID"] = ON_ONE_LINE
    add_test(user.folder / NASTY, "site", 'puts(getenv("SAID")); return 1;')
    line = [
        "--toolchain",
        SYSTEM_GCC,
        "--suite",
        NASTY,
        "--only=site",
        "--html=page.html",
        "--junit=tests.xml",
    ]
    assert "pwned" in shown(user, "validate", "-v", *line)
    check_page(user.folder / "page.html")
    check_junit(user.folder / "tests.xml")


def test_in_the_name_of_a_file_that_bisect_blames(user):
    (user.folder / f"{NASTY}.c").write_text("int main() {\n#ifdef BAD\nreturn 1;\n#endif\n}\n")
    line = ["--bad-flags=-DBAD", "--build=cc *.c", "--test=./a.out", "--bundle=bug.tar.gz"]
    result = capped(user, "bisect", *line, text=False)
    assert (result.returncode, "pwned" in text_of(result)) == (0, True)


@pytest.mark.parametrize("by_shell", [False, True])
def test_the_printed_fix_runs_and_its_proof_stays_in_the_copy(user, by_shell):
    user.folder /= ON_ONE_LINE if by_shell else NASTY
    user.folder.mkdir()
    source = os.fsencode(f"// {ON_ONE_LINE}\nstd::uint8_t byte;\nint main() {{}}\n")
    (user.folder / "main.cpp").write_bytes(source)
    (user.folder / "Makefile").write_text("app: main.cpp\n\tg++ main.cpp -o app\n")
    quoted = str(user.folder).replace("'", "'\\''")
    build = ["sh", "-c", f"make -C '{quoted}'"] if by_shell else ["make", "-C", user.folder]
    screen = shown(user, "fix", "--gpu=80", "--", *build)
    command = json.loads(capped(user, "fix", "--json", "--gpu=80", "--", *build).stdout)["command"]
    printed = next(line for line in screen.splitlines() if line.startswith("Fix ")).removeprefix("Fix")
    assert sorted(file.name for file in user.folder.iterdir()) == ["Makefile", "main.cpp"]
    for line in (printed, command):
        assert user.run("sh", "-c", line, text=False).returncode == 0
        assert (user.folder / "main.cpp").read_bytes() == b"#include <cstdint>\n" + source
        (user.folder / "app").unlink()
        (user.folder / "main.cpp").write_bytes(source)


def test_a_store_for_slurm_cannot_reach_a_shell_line(user):
    # No sbatch is on PATH: the refusal comes first.
    user.env["PATH"] = str(user.tmp)
    result = user.warpmend("matrix", "--slurm", "--build=true", "--store", user.home / "a b $(touch pwned)")
    assert_refused(result, "must need no quoting")


def test_the_command_that_explain_prints_gets_the_logs_text_as_one_word(user):
    rules = user.folder / ".warpmend/rules"
    rules.mkdir(parents=True)
    (rules / "site.toml").write_text(RULE.replace("request-licence", "printf %s"))
    word = "a'b\"c $(touch pwned) `touch pwned`; <img src=x>"
    _, report = user.report("explain", input=f"no licence for {word}\n")
    assert user.run("sh", "-c", report["findings"][0]["remedies"][0]["command"]).stdout == word


def test_the_command_that_doctor_prints_selects_an_oddly_named_toolkit(user):
    root = user.home / NASTY.replace(":", "")
    script(root / "bin/nvcc", "echo Cuda compilation tools, release 12.9, V12.9.86")
    user.env |= {"WARPMEND_SYSTEM_ROOT": str(user.tmp), "WARPMEND_TOOLCHAINS": str(user.home)}
    assert "pwned" in shown(user, "toolchain", "list")
    check_markdown(shown(user, "doctor", "--quick", "--format=markdown"))
    (line,) = re.findall(r"export CUDA_HOME=.*", shown(user, "doctor", "--quick"))
    selected = user.run("sh", "-c", line + '; printf %s "$CUDA_HOME"', text=False)
    assert selected.stdout == os.fsencode(root)
