"""The check that the build runs on each layer of src/."""

import pytest
from conftest import ROOT


@pytest.mark.parametrize(
    ("layer", "line", "complaint"),
    [
        ("catalog", '#include "util/text.hpp"', ""),
        ("catalog", '#include "render/screen.hpp"', "links only"),
        ("catalog", "#include <sys/wait.h>", "system calls belong"),
        ("sandbox", "#include <unistd.h>", ""),
        ("base", "#include <unistd.h>", ""),
    ],
)
def test_includes(user, layer, line, complaint):
    folder = user.folder / layer
    (folder / "part").mkdir(parents=True)
    (folder / "part/file.hpp").write_text(line)
    script = ROOT / "cmake/CheckLayer.cmake"
    result = user.run("cmake", f"-DFOLDER={folder}", "-DALLOWED=base|catalog", "-P", script)
    assert result.returncode == bool(complaint)
    assert complaint in " ".join(result.stderr.split())
