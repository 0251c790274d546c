"""Checks that no two C++ files define a type of the same name outside an unnamed namespace.

The link in cmake/odr.cmake passes two such types if only their functions or default values differ.
This reads the layout that clang-format gives: what a namespace holds starts in the first column.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

FOLDERS = ["include", "src", "cli", "python", "tests"]
OPENING = re.compile(r"(?:inline )?namespace ((?:inline |[\w:])*) ?\{(?!.*\})")
CLOSING = re.compile(r"\}  // namespace")
DEFINITION = re.compile(
    r"(?:enum class|enum struct|enum|struct|class|union) (?:\[\[.*?\]\] |alignas\(.*?\) )*"
    r"(\w+(?:::\w+)*)(?: final)?(?: \{| :|$)"
)


def definitions(text: str) -> Iterator[tuple[str, int]]:
    """The full name and the line of each type that other files can see."""
    namespaces: list[str] = []
    for number, line in enumerate(text.splitlines(), start=1):
        if opening := OPENING.match(line):
            namespaces.append(opening[1])
        elif CLOSING.match(line):
            namespaces.pop()
        elif (definition := DEFINITION.match(line)) and all(namespaces):
            yield "::".join([*namespaces, definition[1]]), number


def violations(root: Path) -> Iterator[str]:
    firsts: dict[str, Path] = {}
    for path in sorted(path for top in FOLDERS for path in (root / top).rglob("*.[ch]pp")):
        file = path.relative_to(root)
        for name, number in definitions(path.read_text(encoding="utf-8")):
            if firsts.setdefault(name, file) != file:
                yield f"{file}:{number}: {name} is also defined in {firsts[name]}; rename one"


if __name__ == "__main__":
    found = list(violations(Path(sys.argv[1] if len(sys.argv) > 1 else ".")))
    print("\n".join(found) or "No type is defined twice.")
    sys.exit(1 if found else 0)
