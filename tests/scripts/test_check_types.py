import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts" / "check_types.py"
FIRST = "namespace hingewood {\nstruct Split {\n  int column = 0;\n};\n}  // namespace hingewood\n"


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("struct Split {\n  int column = -1;\n};", False),
        ("class Split final : public Base {\n};", False),
        ("enum class Split : std::uint8_t { left, right };", False),
        ("template <class Value>\nstruct Split {};", False),
        ("namespace {\nint count;\n}  // namespace\nstruct Split {};", False),
        ("struct Split;", True),
        ("struct Splitter {};", True),
        ("struct Tree {\n  struct Split {};\n};", True),
        ("namespace {\nstruct Split {};\n}  // namespace", True),
        ("namespace tree {\nstruct Split {};\n}  // namespace tree", True),
    ],
)
def test_a_second_definition(tmp_path, text, allowed):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/a.hpp").write_text(FIRST)
    (tmp_path / "src/b.cpp").write_text(f"namespace hingewood {{\n{text}\n}}  // namespace\n")
    result = subprocess.run([sys.executable, SCRIPT, tmp_path], capture_output=True, text=True)
    assert result.returncode == (0 if allowed else 1)
    assert ("hingewood::Split is also defined in src/a.hpp" in result.stdout) != allowed
