"""The README and the docs: what they show is run, and what they name exists. doc_pages.py has the markup."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from command_help import faults_in
from conftest import ROOT, TOOLCHAINS, WARPMEND, toolchain
from doc_pages import PAGES, Step, broken_links_in, code_lines_in, sessions_in
from real_gpu import use_gpu

SESSIONS = [session for page in PAGES for session in sessions_in(page)[0]]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def toolkit(user, release):
    """The folder of that CUDA release, or of any if `release` is empty; the nvcc on PATH will do."""
    nvcc = shutil.which("nvcc")
    is_installed = (TOOLCHAINS / f"cuda-{release}").exists()
    if nvcc and not is_installed and f"release {release}" in user.run(nvcc, "--version").stdout:
        return Path(nvcc).parent.parent
    return toolchain(f"cuda-{release or '12.9'}")


def provide(user, needs):
    """Sets up what a session's `with` names, or skips. Returns the folders that the pages show under /opt.

    gpu, sm_90: a GPU, or that one. nvcc, cuda@12.4: any toolkit, or that one; the first is on PATH.
    gcc@14: the C++ compiler. no-nccl: a machine without its static library.
    """
    if "gpu" in needs:
        use_gpu(user)
    else:
        user.env |= {"WARPMEND_SYSTEM_ROOT": "", "CUDA_VISIBLE_DEVICES": ""}
        pins_a_toolkit = any(need.startswith("cuda@") for need in needs)
        if pins_a_toolkit and user.run("gcc", "-dumpfullversion").stdout != "12.2.0\n":
            pytest.skip("needs GCC 12.2.0 as the system's compiler, as the output shown had")
    toolkits, compilers = [], []
    for need in needs:
        if need == "nvcc" or need.startswith("cuda@"):
            toolkits.append(toolkit(user, need.partition("@")[2]))
        elif need.startswith("gcc@"):
            compilers.append(toolchain(need.replace("@", "-")))
            user.env["CXX"] = user.env["CUDAHOSTCXX"] = str(next(compilers[-1].glob("bin/*g++")))
        elif need.startswith("sm_"):
            if [gpu["arch"] for gpu in user.report("doctor", "--quick")[1]["gpus"]][:1] != [need]:
                pytest.skip(f"needs an {need} GPU")
        elif need == "no-nccl":
            if any(
                any(Path("/usr").glob(f"{place}/libnccl_static.a"))
                for place in ("lib*", "lib/*", "local/lib*")
            ):
                pytest.skip("needs a machine without static NCCL")
        else:
            assert need == "gpu", f"no session can have {need}"
    programs = user.home / "bin"
    programs.mkdir()
    (programs / "warpmend").symlink_to(WARPMEND.resolve())
    folders = [programs, *(folder / "bin" for folder in toolkits[:1]), user.env["PATH"]]
    user.env["PATH"] = ":".join(map(str, folders))
    user.env["WARPMEND_TOOLCHAINS"] = ":".join(map(str, toolkits + compilers))
    return toolkits + compilers


def outputs_of(user, session):
    """Runs each step, and gives it with its status and what it printed."""
    shown_as = {str(folder): f"/opt/{folder.name}" for folder in provide(user, session.needs)}
    shown_as |= {f"{user.folder}/": "", str(user.home): "~"}
    shutil.copytree(ROOT / "examples" / session.example, user.folder, dirs_exist_ok=True)
    for step in session.steps:
        result = user.run("sh", "-c", f"exec 2>&1; {step.command}", stdin=subprocess.DEVNULL)
        output = result.stdout
        for path, shown in shown_as.items():
            output = output.replace(path, shown)
        yield step, result.returncode, output


@pytest.mark.release_only
@pytest.mark.parametrize("session", SESSIONS, ids=lambda session: session.name)
@pytest.mark.sampled(2)
def test_a_session_prints_what_its_page_shows(user, session):
    assert session.steps
    for step, status, output in outputs_of(user, session):
        assert step.fits(output), f"$ {step.command}\n{output}\nbut the page shows:\n{step.shown}"
        assert status == 0 or step.shown, step.command


def test_the_guides_show_only_what_is_run_and_use_every_example():
    for page in ROOT.glob("docs/guides/*.md"):
        sessions, unmarked = sessions_in(page)
        assert (bool(sessions), unmarked) == (True, []), page
    examples = {path.name for path in (ROOT / "examples").iterdir() if path.is_dir()}
    assert {session.example for session in SESSIONS} == examples


@each_page
def test_commands_and_options_exist(page):
    assert faults_in(code_lines_in(page)) == []


@each_page
def test_links_lead_somewhere(page):
    assert broken_links_in(page) == []


def test_the_configuration_page_has_every_variable_of_our_own():
    sources = [file for folder in ("src", "agents") for file in (ROOT / folder).rglob("*.[ch]*")]
    used = {name for file in sources for name in re.findall(r'"(WARPMEND_[A-Z_]+)', file.read_text())}
    assert "WARPMEND_DATA" in used
    assert used <= set(re.findall(r"`(\w+)`", (ROOT / "docs/configuration.md").read_text()))


def test_the_checks_can_fail(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `b`\n[1](#a-b) [2](#gone) [3](gone.md) `warpmend mend` `warpmend toolchain list --all`\n"
        "```sh\nmake | warpmend explain --cuda 12 \\\n --gcc 9\nwarpmend fix --test -x -- make -k\n```\n"
    )
    assert broken_links_in(page) == ["#gone", "gone.md"]
    assert [fault.split()[-1] for fault in faults_in(code_lines_in(page))] == ["--gcc", "mend", "--all"]
    step = Step("", "3 errors\n...\nbuilt in 4 s\n")
    assert step.fits("3 errors more built\nin 0.2 s")
    assert not step.fits("4 errors more built in 4 s")
    assert not step.fits("3 errors built in 4 s and more")
    assert not Step("", "").fits("warning")
