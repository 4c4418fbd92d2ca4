"""How nvcc and the conda tools really treat their options, variables and settings."""

import re
import shutil

import pytest
from conftest import ROOT, TOOLCHAINS, toolchain
from hard_conditions import script

GCC_14 = "bin/*-conda-linux-gnu-g++"


def use_toolkit(user, version):
    user.env["PATH"] = f"{toolchain(f'cuda-{version}')}/bin:/usr/bin:/bin"
    user.env["WARPMEND_SYSTEM_ROOT"] = str(user.home)


def test_every_nvcc_option_with_a_value_is_known(user):
    source = (ROOT / "src/compiler/options.cpp").read_text()
    table = re.findall(r'{"(.+?)", "(.+?)", nvcc [^}]*value', source)
    for prefix in sorted(TOOLCHAINS.glob("cuda-*")) or [toolchain("cuda-13.2")]:
        manual = user.run(prefix / "bin/nvcc", "--help").stdout
        listed = re.findall(r"(?m)^(--[\w-]+) +[^ (].*\((-[\w-]+)\)", manual)
        assert len(listed) > 40
        assert [name for name, short in listed if (short, name) not in table] == []


@pytest.mark.parametrize("version", ["12.1", "13.2"])
def test_flags_from_a_variable_or_a_file_reach_nvcc_as_they_would_have(user, channel, version):
    use_toolkit(user, version)
    user.env["NVCC_APPEND_FLAGS"] = "-DA=\"a b\" -DB='b'"
    (user.folder / "flags").write_text('-DC=\'c\' -DD=\\"4\\" -DE=\\\\\\"e\\\\\\" "-DF=1 + 1"\n')
    (user.folder / "a.cu").write_text("macros: A B C D E F\n")
    build = "nvcc -E -optf flags a.cu | grep macros:"
    plain = user.run("sh", "-c", build).stdout
    assert plain == "macros: \"a b\" 'b' 'c' 4 \"e\" 1 + 1\n"
    user.report("matrix", f"--toolchain=cuda@{version}", f"--build={build} >{channel.path}")
    assert channel.lines() == plain.splitlines()


def test_fix_knows_the_host_compiler_that_nvcc_ccbin_names(user):
    use_toolkit(user, "12.9")
    (compiler,) = toolchain("gcc-14").glob(GCC_14)
    too_new = script(user.home / "bin/g++", f'exec {compiler} -w -U__GNUC__ -D__GNUC__=19 "$@"')
    user.env["NVCC_CCBIN"] = str(too_new)
    (user.folder / "a.cu").write_text("int main() {}\n")
    _, report = user.report("fix", "--gpu=80", "--", "nvcc", "-c", "a.cu")
    assert "GCC 19" in report["findings"][0]["summary"]
    assert report["outcome"] == "fixed"


def test_an_nvcc_that_ignores_its_variables_gets_its_flags_by_a_patch(user):
    # It stands in for a release from before NVCC_APPEND_FLAGS, which conda-forge does not have.
    use_toolkit(user, "13.2")
    real = shutil.which("nvcc", path=user.env["PATH"])
    old = script(user.home / "bin/nvcc", f'unset NVCC_APPEND_FLAGS; exec {real} "$@"')
    user.env["PATH"] = f"{old.parent}:/usr/bin:/bin"
    (user.folder / "a.cu").write_text('__global__ void k() { asm volatile("barrier.cluster.arrive;"); }\n')
    (user.folder / "Makefile").write_text("a.o: a.cu\n\tnvcc -c a.cu\n")
    _, report = user.report("fix", "--gpu=90", "--", "make")
    assert "+\tnvcc -c a.cu -arch=sm_90" in report["patch"]


def test_a_host_compiler_with_a_space_in_its_path_is_given_by_a_patch(user):
    use_toolkit(user, "12.1")
    (compiler,) = toolchain("gcc-14").glob(GCC_14)
    script(user.home / "bin/gcc", f'exec {compiler} "$@"')
    script(user.home / "my gcc/bin/g++", 'PATH=/usr/bin:/bin exec g++ "$@"')
    for tool in ("make", "patch"):
        (user.home / "bin" / tool).symlink_to(shutil.which(tool))
    user.env["PATH"] = f"{user.home}/bin:{toolchain('cuda-12.1')}/bin:{user.home}/my gcc/bin"
    (user.folder / "a.cu").write_text("int main() {}\n")
    (user.folder / "Makefile").write_text("a.o: a.cu\n\tnvcc -c a.cu\n")
    _, report = user.report("fix", "--gpu=80", "--", "make")
    assert f"-ccbin '{user.home}/my gcc/bin/g++'" in report["patch"]


def test_cudacxx_may_carry_options(user):
    user.env["WARPMEND_SYSTEM_ROOT"] = str(user.home)
    user.env["CUDACXX"] = f"{toolchain('cuda-12.4')}/bin/nvcc -allow-unsupported-compiler"
    assert [found["origin"] for found in user.report("toolchain list")[1]["toolkits"]] == ["CUDACXX"]


def test_an_installer_that_only_pretends_has_not_succeeded(user):
    # As micromamba does with download_only in an rc file or the environment.
    script(user.tmp / "micromamba", '/bin/mkdir -p "$4/conda-meta"')
    user.env["PATH"] = str(user.tmp)
    result = user.warpmend("toolchain", "install", "gcc@9")
    assert (result.returncode, "installed nothing" in result.stderr) == (1, True)
    assert not list((user.home / ".local/share/warpmend/toolchains").iterdir())
