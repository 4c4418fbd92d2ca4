"""The check that the build runs on each layer of src/."""

import pytest
from conftest import ROOT


@pytest.mark.parametrize(
    ("kind", "line", "complaint"),
    [
        ("", '#include "util/text.hpp"', ""),
        ("", '#include "commands/fix/fix.hpp"', ""),
        ("", '#include "commands/trace/trace.hpp"', "links only"),
        ("", '#include "render/screen.hpp"', "links only"),
        ("", "#include <sys/wait.h>", "system calls belong"),
        ("SYSTEM_HEADERS", "#include <unistd.h>", ""),
        ("NO_SYSTEM_CALLS", "std::filesystem::path file;", ""),
        ("NO_SYSTEM_CALLS", "return std::filesystem::exists(file);", "no system call"),
        ("NO_SYSTEM_CALLS", 'return std::getenv("HOME");', "no system call"),
        ("NO_SYSTEM_CALLS", "#include <thread>", "no system call"),
    ],
)
def test_includes(user, kind, line, complaint):
    (user.folder / "part").mkdir()
    (user.folder / "part/file.hpp").write_text(line)
    settings = [f"-DFOLDER={user.folder}", "-DALLOWED=util|commands/fix", f"-D{kind or 'PLAIN'}=ON"]
    result = user.run("cmake", *settings, "-P", ROOT / "cmake/CheckLayer.cmake")
    assert result.returncode == bool(complaint)
    assert complaint in " ".join(result.stderr.split())
