"""Every format that is made for sharing, of every command, goes through one redaction."""

import json
from xml.etree import ElementTree

import pytest
from doctor_machine import Machine
from site_suite import SYSTEM_GCC, add_test

# No pattern knows this shape, and each format escapes some of its characters.
SECRET = "Made<Up>_value&more"


@pytest.fixture
def user(user):
    user.env |= {"HF_TOKEN": SECRET, "USER": "mwilliams"}
    return user


def assert_shareable(text, *kept):
    for private in ("Made", "value&", "mwilliams", "c7-21"):
        assert private not in text
    for words in kept:
        assert words in text


@pytest.mark.parametrize("form", ["markdown", "github"])
@pytest.mark.parametrize(
    "said",
    [
        f"sent {SECRET}",
        "serve --api-key MadeUpKey",
        "['serve', '--token', 'MadeUpKey']",
        '{"password":"MadeUpKey"}',
        "on node c7-21 for mwilliams",
        # Evidence is cut at 600 bytes.
        "." * 551 + SECRET,
    ],
    ids=range(6),
)
def test_explain(user, form, said):
    result = user.warpmend(
        "explain", "--format", form, input=f"RuntimeError: CUDA error: out of memory {said}\n"
    )
    assert result.returncode == 1
    assert_shareable(result.stdout, "CUDA error: out of memory")


def test_the_line_that_ends_a_log_without_errors(user):
    assert_shareable(
        user.warpmend("explain", "--format=markdown", input=f"sent {SECRET}\n").stdout, "1 | sent"
    )


def test_matrix(user):
    files = ("--junit", "j.xml", "--html", "p.html", "--markdown", "t.md")
    options = ("--option=MODE=fails", "--option=MODE=--password=MadeUpKey")
    build = 'echo "error: refused $HF_TOKEN on node c7-21"; test "$MODE" != fails'
    assert user.warpmend("matrix", *options, "--build", build, *files).returncode == 1
    assert_shareable((user.folder / "p.html").read_text(), "error: refused &lt;token&gt;")
    assert_shareable((user.folder / "t.md").read_text(), "--password=<token>")
    assert_shareable(
        "".join(ElementTree.parse(user.folder / "j.xml").getroot().itertext()), "refused <token>"
    )
    assert_shareable((user.folder / "j.xml").read_text())


def test_a_long_log_is_not_cut_between_a_secret_and_its_name(user):
    # Of a long log, the last 65,536 bytes are shown.
    build = "seq 90000; printf -- '--api-key Ma'; printf 'deUpKey %065525d' 0; false"
    user.warpmend("matrix", "--build", build, "--html", "p.html")
    page = (user.folder / "p.html").read_text().partition("<summary>Log")[2]
    assert ("the whole log is" in page, "UpKey" in page) == (True, False)


def test_validate(user):
    add_test(user.folder / "suite", "site", f'puts("refused {SECRET}"); return 1;')
    arguments = ("--toolchain", SYSTEM_GCC, "--suite=suite", "--only=site", "--junit=j.xml", "--html=p.html")
    assert user.warpmend("validate", *arguments).returncode == 1
    for name in ("j.xml", "p.html"):
        assert_shareable((user.folder / name).read_text(), "refused &lt;token&gt;")


def test_compare(user):
    (user.home / "mwilliams.txt").write_text("1\n")
    (user.folder / "b").write_text("2\n")
    assert user.warpmend("compare", user.home / "mwilliams.txt", "b", "--html=p.html").returncode == 1
    assert_shareable((user.folder / "p.html").read_text(), "~/&lt;name&gt;.txt")


def test_doctors_json_is_redacted_and_still_serves_explain(user):
    machine = Machine(user)
    machine.write("proc/sys/kernel/hostname", "c7-21\n")
    machine.write("etc/os-release", 'PRETTY_NAME="Linux of c7-21"\n')
    user.env |= {"CUDA_HOME": str(user.home / "cuda"), "LOADEDMODULES": f"mwilliams/1:{SECRET}"}
    saved = user.warpmend("doctor", "--quick", "--json").stdout
    assert_shareable(saved, "~/cuda", "Linux of <name>")
    assert str(user.home) not in saved

    # Earlier releases wrote the same fields, with whole paths.
    for text in (saved, saved.replace("~/", "/home/mwilliams/")):
        (user.folder / "machine.json").write_text(text)
        _, report = user.report("explain", "--machine=machine.json", input="make: *** [a] Error 1\n")
        assert report["context"]["cuda"] == json.loads(saved)["default_toolchain"]["cuda"]
        assert report["findings"][-1]["rule"] == "from-machine-report"
