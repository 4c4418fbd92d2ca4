"""`inspect` on every kind of file, and on files that are not what they seem."""

import json
import re
import shutil
import struct
import zipfile
from pathlib import Path

import pytest
from conftest import toolchain
from device_binaries import compile_kernel, run_tool


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """first.o for sm_80 with PTX, second.o for sm_90 alone, and first.fatbin like first.o."""
    folder = tmp_path_factory.mktemp("built")
    compile_kernel(folder, "12.4", "80 +80")
    compile_kernel(folder, "12.4", "90", "second")
    compile_kernel(folder, "12.4", "80 +80", mode="-fatbin", output="first.fatbin")
    run_tool("gcc", "-shared", "first.o", "-o", "libfirst.so", cwd=folder)
    run_tool("gcc", "-shared", "first.o", "second.o", "-o", "libboth.so", cwd=folder)
    return folder


def only_file(user, *arguments):
    status, report = user.report("inspect", *arguments)
    (file,) = report["files"]
    return status, file, report["findings"]


def with_data(user, fatbins, section=".rodata", name="libdata.so"):
    """A library that carries `fatbins` in `section`, at odd addresses."""
    includes = "".join(f'.byte 1\n.incbin "{fatbin}"\n' for fatbin in fatbins)
    (user.folder / "data.s").write_text(f'.section {section},"a"\n{includes}')
    run_tool("gcc", "-shared", "-Wl,-z,noexecstack", "data.s", "-o", name, cwd=user.folder)
    return user.folder / name


@pytest.mark.parametrize(
    ("gpu", "driver", "verdict", "cause"),
    [
        ("A100", "525", "native", None),
        ("RTX 3090", "580.65.06", "native", None),
        ("H100", "550", "jit", None),
        ("H100", "535", "cannot-run", "driver-too-old"),
        ("A100", "470", "cannot-run", "driver-too-old"),
        ("T4", "580", "cannot-run", "no-kernel-image"),
        ("sm_120", "999", "jit", None),
    ],
)
def test_verdict_follows_gpu_and_driver(user, built, gpu, driver, verdict, cause):
    status, file, findings = only_file(user, "--gpu", gpu, "--driver", driver, built / "libfirst.so")
    assert (file["verdict"], file["cubins"], file["ptx"], file["toolkit"]) == (verdict, 1, 1, "12.4")
    assert [finding["cause"] for finding in findings] == ([cause] if cause else [])
    assert status == (1 if cause else 0)


def test_partial_names_the_missing_kernel_and_the_flag_to_add(user, built):
    status, file, (finding,) = only_file(user, "--gpu", "A100", built / "libboth.so")
    assert (status, file["verdict"]) == (1, "partial")
    assert file["gpus"][0]["missing_kernels"] == ["second(int*)"]
    assert "second(int*)" in finding["summary"]
    assert finding["remedies"][0]["command"] == "-gencode arch=compute_80,code=sm_80"


def test_several_gpus_give_the_worst_verdict(user, built):
    _, file, _ = only_file(user, "--gpu", "A100", "--gpu", "H100", built / "libfirst.so")
    assert file["verdict"] == "jit"
    assert [(gpu["gpu"], gpu["verdict"], gpu["least_driver"]) for gpu in file["gpus"]] == [
        ("sm_80", "native", "525.60.13"),
        ("sm_90", "jit", "550.54.14"),
    ]


def test_without_a_gpu_it_shows_the_generations(user, built):
    user.env["CUDA_VISIBLE_DEVICES"] = ""
    result = user.warpmend("inspect", built / "libfirst.so")
    assert result.returncode == 0
    assert re.search(r"sm_75 +T4.* cannot-run\nsm_80 +A100 +native +525", result.stdout)
    assert re.search(r"sm_120 +RTX 5090 +jit +570", result.stdout)


@pytest.mark.parametrize("flags", ["rc", "rcT"])
def test_static_archives(user, built, flags):
    shutil.copy(built / "second.o", user.folder / "an_object_with_a_long_name.o")
    run_tool("ar", flags, "lib.a", built / "first.o", "an_object_with_a_long_name.o", cwd=user.folder)
    status, report = user.report("inspect", "--gpu", "A100", "lib.a")
    assert (status, report["verdict"]) == (1, "partial")
    assert sum(file["cubins"] for file in report["files"]) == 2
    assert "an_object_with_a_long_name.o" in json.dumps(report["findings"])


@pytest.mark.parametrize("section", [".rodata", ".cask_resource"])
def test_containers_outside_the_usual_sections(user, built, section):
    _, file, _ = only_file(user, "--gpu", "A100", with_data(user, [built / "first.fatbin"], section))
    assert (file["verdict"], file["cubins"], file["outside_usual_sections"]["containers"]) == ("native", 1, 1)


def test_a_file_without_a_section_table(user, built):
    content = bytearray((built / "libfirst.so").read_bytes())
    content[40:48], content[60:64] = bytes(8), bytes(4)
    (user.folder / "bare.so").write_bytes(content)
    assert only_file(user, "--gpu", "A100", "bare.so")[1]["verdict"] == "native"


@pytest.mark.parametrize(
    ("target", "kind"),
    [
        ("aarch64-linux-gnu", "AArch64 object"),
        ("x86_64-pc-windows-msvc", "Windows x86-64 object"),
        ("aarch64-pc-windows-msvc", "Windows AArch64 object"),
    ],
)
def test_files_for_other_systems(user, built, target, kind):
    if not shutil.which("clang"):
        pytest.skip("needs clang")
    (user.folder / "data.s").write_text(f'.section .nv_fatbin,"a"\n.incbin "{built / "first.fatbin"}"\n')
    run_tool("clang", f"--target={target}", "-c", "data.s", "-o", "data.obj", cwd=user.folder)
    _, file, _ = only_file(user, "--gpu", "A100", "data.obj")
    assert (file["kind"], file["verdict"], file["outside_usual_sections"]["containers"]) == (
        kind,
        "native",
        0,
    )


def test_a_dll_is_judged_by_windows_drivers(user, built):
    if "i386pep" not in run_tool("ld", "-V", cwd=user.folder):
        pytest.skip("needs a linker that writes PE")
    section = ("--rename-section", ".data=.nv_fatb,alloc,load,readonly,data,contents")
    convert = ("objcopy", "-I", "binary", "-O", "pe-x86-64", "-B", "i386:x86-64", *section)
    run_tool(*convert, built / "first.fatbin", "data.obj", cwd=user.folder)
    run_tool("ld", "-mi386pep", "--dll", "-e0", "data.obj", "-o", "first.dll", cwd=user.folder)
    _, file, _ = only_file(user, "--gpu", "H100", "first.dll")
    assert (file["kind"], file["verdict"]) == ("Windows x86-64 DLL", "jit")
    assert file["gpus"][0]["least_driver"] == "551.61"


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_wheel_reports_each_member_with_device_code(user, built, method):
    with zipfile.ZipFile(user.folder / "p.whl", "w", method) as wheel:
        wheel.writestr("p/__init__.py", "MZ = 1\n")
        wheel.write("/bin/true", "p/helper")
        wheel.write(built / "second.o", "p/second.o")
        # Past what is unpacked in memory.
        wheel.writestr("p/libfirst.so", (built / "libfirst.so").read_bytes() + bytes(20 << 20))
    status, report = user.report("inspect", "--gpu", "A100", "p.whl")
    verdicts = {file["path"]: file["verdict"] for file in report["files"]}
    assert verdicts == {"p.whl/p/second.o": "cannot-run", "p.whl/p/libfirst.so": "native"}
    assert (status, report["verdict"]) == (1, "partial")
    assert not list(user.tmp.iterdir())


def test_a_folder_is_searched_once_whatever_its_links(user, built):
    lib = user.folder / "venv/lib"
    lib.mkdir(parents=True)
    shutil.copy(built / "libfirst.so", lib / "libfirst.so.1")
    (lib / "libfirst.so").symlink_to("libfirst.so.1")
    (lib / "loop").symlink_to("..")
    (lib / "dangling").symlink_to("nowhere")
    (lib / "notes.txt").write_text("d\x86 is no object")
    (user.folder / "venv/lib64").symlink_to("lib")
    status, file, _ = only_file(user, "--gpu", "A100", "venv")
    assert (status, file["path"]) == (0, "venv/lib/libfirst.so.1")


def test_what_has_no_device_code_says_so(user):
    zipfile.ZipFile(user.folder / "empty.zip", "w").close()
    status, report = user.report("inspect", "--gpu", "T4", "/bin/true", "empty.zip", user.home)
    assert status == 0
    assert [(file["verdict"], file["cubins"]) for file in report["files"]] == [("no-gpu-code", 0)] * 3


@pytest.mark.parametrize(
    ("requirements", "file", "unmet"),
    [
        ("sm_80,sm_86,ptx,compute_80", "libfirst.so", 0),
        ("sm_80,sm_90,compute_90", "libfirst.so", 2),
        ("sm_90,sm_90a,ptx", "second.o", 2),
        ("sm_80,ptx", "libboth.so", 2),
        ("sm_80", "/bin/true", 1),
    ],
)
def test_require_is_a_gate(user, built, requirements, file, unmet):
    status, _, findings = only_file(user, "--require", requirements, built / file)
    assert [finding["rule"] for finding in findings] == ["requirement-unmet"] * unmet
    assert status == min(unmet, 1)


@pytest.mark.parametrize(
    ("option", "value"), [("--require", "fast"), ("--gpu", "Voodoo"), ("--driver", "12.4")]
)
def test_bad_options_are_named(user, option, value):
    result = user.warpmend("inspect", option, value, "/bin/true")
    assert result.returncode == 2
    assert value in result.stderr


def with_field(content, offset, layout, value):
    changed = bytearray(content)
    struct.pack_into(layout, changed, offset, value)
    return bytes(changed)


def test_bad_files_are_named_and_the_others_still_reported(user, built):
    library, fatbin = (built / "libfirst.so").read_bytes(), (built / "first.fatbin").read_bytes()
    ptx = b".version 8.0\n.target sm_80\n.entry k() { ret;"
    bad = {
        "cut.so": (library[: len(library) // 2], "truncated"),
        "empty": (b"", "empty"),
        "notes.txt": (b"hello", "not a program"),
        "cut.fatbin": (fatbin[:-9], "truncated"),
        "sizes.fatbin": (with_field(fatbin, 16 + 8, "<Q", 2**64 - 8), "impossible sizes"),
        "sections.so": (with_field(library, 60, "<H", 0xFFF0), "section table"),
        "cut.ptx": (ptx, "ends inside a function"),
        "cut.whl": (b"PK\x03\x04" + bytes(100), "truncated"),
        "cut.a": (b"!<arch>\nfirst.o/", "truncated"),
        "src.tar.gz": (b"\x1f\x8b\x08", "unpack it"),
        "\x1b[31m": (b"\x7fELF", "truncated"),
    }
    for name, (content, _) in bad.items():
        (user.folder / name).write_bytes(content)
    arguments = ("--gpu", "A100", *bad, "absent", built / "libfirst.so")
    status, report = user.report("inspect", *arguments)
    *failed, absent, good = report["files"]
    assert (status, good["verdict"], absent["error"]) == (2, "native", "No such file or directory")
    for file in failed:
        assert bad[file["path"]][1] in file["error"]
    result = user.warpmend("inspect", *arguments)
    assert "cut.so: truncated" in result.stderr
    assert "\x1b" not in result.stdout + result.stderr
    assert "native" in result.stdout


def test_a_zip_bomb_is_refused_before_it_is_unpacked(user, built):
    with zipfile.ZipFile(user.folder / "bomb.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.write(built / "libfirst.so", "good.so")
        wheel.writestr("bomb.so", b"\x7fELF\x02\x01" + bytes(20000))
    content = (user.folder / "bomb.whl").read_bytes()
    for signature, offset in ((b"PK\x03\x04", 22), (b"PK\x01\x02", 24)):
        content = with_field(content, content.rindex(signature) + offset, "<I", 4_000_000_000)
    (user.folder / "bomb.whl").write_bytes(content)
    status, report = user.report("inspect", "--gpu", "A100", "bomb.whl")
    good, bomb = report["files"]
    assert (status, good["verdict"], bomb["path"]) == (2, "native", "bomb.whl/bomb.so")
    assert "past the limit" in bomb["error"]


def test_counts_agree_with_cuobjdump(user, built):
    prefix = toolchain("cuda-12.9")
    for binary in (
        built / "libboth.so",
        built / "first.fatbin",
        next(prefix.glob("targets/*/lib/libcudadevrt.a")),
    ):
        listing = run_tool(prefix / "bin/cuobjdump", "-lelf", "-lptx", binary, cwd=user.folder)
        _, file, _ = only_file(user, "--gpu", "A100", binary)
        assert (file["cubins"], file["ptx"]) == (listing.count("ELF file"), listing.count("PTX file"))
        assert file["cubins"] > 0


def test_nvidias_libraries_are_not_condemned_for_their_variants(user):
    libraries = Path("/usr/local/cuda/lib64")
    if not list(libraries.glob("libcublasLt.so.1[23]")):
        pytest.skip("needs cuBLAS 12 or 13 in /usr/local/cuda")
    gpus = [f"--gpu={gpu}" for gpu in ("T4", "A100", "L4", "H100")]
    _, report = user.report(
        "inspect", *gpus, *libraries.glob("libcu*.so.1[0-9]"), *libraries.glob("libcudnn*.so.9")
    )
    assert {file["verdict"] for file in report["files"]} <= {"native", "no-gpu-code"}
    assert report["verdict"] == "native"


def test_there_is_no_verdict_on_all_files_if_one_cannot_be_read(user):
    arguments = ("--gpu=80", "/bin/true", "/bin/false", "absent.so")
    result = user.warpmend("inspect", *arguments)
    assert (result.returncode, "In all" in result.stdout) == (2, False)
    assert "Unclear 1 file could not be read" in result.stdout
    assert "verdict" not in user.report("inspect", *arguments)[1]
