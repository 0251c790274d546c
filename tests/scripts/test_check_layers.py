import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "check_layers.py"


@pytest.mark.parametrize(
    ("file", "header", "allowed"),
    [
        ("src/svm/a.cpp", '"core/fail.hpp"', True),
        ("src/svm/a.cpp", '"linear/newton.hpp"', True),
        ("src/svm/a.cpp", "<hwy/highway.h>", True),
        ("src/svm/a.cpp", '"io/csv.hpp"', False),
        ("src/core/a.hpp", "<data/table.hpp>", False),
        ("src/core/a.hpp", '"../data/table.hpp"', False),
        ("src/unplaced/a.cpp", "<vector>", False),
        ("include/hingewood/a.hpp", "<string_view>", True),
        ("include/hingewood/a.hpp", "<fmt/core.h>", False),
        ("include/hingewood/a.hpp", '"core/fail.hpp"', False),
        ("cli/a.cpp", "<hingewood/model.hpp>", True),
        ("cli/a.cpp", '"core/fail.hpp"', False),
        ("python/bindings/a.cpp", '"svm/classifier.hpp"', False),
    ],
)
def test_include(tmp_path, file, header, allowed):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(f"// A comment.\n#include {header}\n")
    result = subprocess.run([sys.executable, SCRIPT, tmp_path], capture_output=True, text=True)
    assert result.returncode == (0 if allowed else 1)
    assert (f"{file}:2:" in result.stdout) != allowed
