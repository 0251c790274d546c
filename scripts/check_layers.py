"""Checks that every C++ file includes only what its layer may use."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each folder of src/ and the folders directly beneath it.
RESTS_ON = {
    "core": [],
    "text": ["core"],
    "simd": ["core"],
    "data": ["simd", "text"],
    "io": ["data"],
    "metrics": ["data"],
    "linear": ["data"],
    "svm": ["linear"],
    "tree": ["data"],
    "forest": ["tree"],
    "model": ["io", "metrics", "svm", "forest"],
    "distributed": ["model"],
    "select": ["model"],
    "explain": ["model"],
    "export": ["model"],
    "report": ["select", "explain", "export"],
    "render": ["select", "explain"],
}
FRONT_ENDS = ["cli", "examples", "python"]
INCLUDE = re.compile(r'\s*#\s*(?:include|define\s+HWY_TARGET_INCLUDE)\s*[<"]([^>"]+)[>"]')
STANDARD_HEADER = re.compile(r"[a-z_]+")


def visible_from(layer: str) -> set[str]:
    return {layer}.union(*(visible_from(lower) for lower in RESTS_ON[layer]))


def objection(file: Path, header: str) -> str | None:
    """Why `file`, a path from the project's root, may not include `header`."""
    folder = header.partition("/")[0]
    if ".." in header.split("/") or folder == "src":
        return "name a header from its include root"
    if folder == "hingewood":
        return None
    if file.parts[0] == "include":
        standard = STANDARD_HEADER.fullmatch(header)
        return None if standard else "public headers use only the standard library and each other"
    if file.parts[0] in FRONT_ENDS:
        return "front ends use only public headers" if folder in RESTS_ON else None
    layer = file.parts[1]
    if layer not in RESTS_ON:
        return f"src/{layer} has no place in the order of scripts/check_layers.py"
    if folder in FRONT_ENDS or (folder in RESTS_ON and folder not in visible_from(layer)):
        return f"{layer} does not rest on {folder}"
    return None


def violations(root: Path) -> Iterator[str]:
    for top in ["include", "src", *FRONT_ENDS]:
        for path in sorted((root / top).rglob("*")):
            if path.suffix not in {".cpp", ".hpp", ".h"}:
                continue
            file = path.relative_to(root)
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
                if (match := INCLUDE.match(line)) and (reason := objection(file, match[1])):
                    yield f"{file}:{number}: includes {match[1]}, but {reason}"


if __name__ == "__main__":
    found = list(violations(Path(sys.argv[1] if len(sys.argv) > 1 else ".")))
    print("\n".join(found) or "The layers are in order.")
    sys.exit(1 if found else 0)
