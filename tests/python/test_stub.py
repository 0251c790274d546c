"""`_core.pyi` against the module. mypy's stubtest cannot read nanobind's signatures."""

import ast
import enum
import re
from pathlib import Path

from hingewood import _core

STUB = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text())


def shape(function):
    """What a call must match: the count of positions, the keywords, and how many have defaults."""
    arguments = function.args
    positions = [each for each in arguments.posonlyargs if each.arg != "self"]
    keywords = tuple(each.arg for each in arguments.args if each.arg != "self")
    return len(positions), keywords, len(arguments.defaults)


def declared(body, prefix=""):
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield node.name, None
            yield from declared(node.body, f"{node.name}.")
        elif isinstance(node, ast.FunctionDef):
            is_property = "property" in map(ast.unparse, node.decorator_list)
            yield prefix + node.name, None if is_property else shape(node)
        elif prefix and isinstance(node, ast.AnnAssign):
            yield prefix + node.target.id, None
        elif prefix and isinstance(node, ast.Assign):
            yield prefix + node.targets[0].id, node.value.value


def bound(owner, prefix=""):
    for name, member in vars(owner).items():
        if isinstance(member, enum.Enum):
            yield prefix + name, member.value
        elif hasattr(member, "__nb_signature__") and name not in ("__getstate__", "__setstate__"):
            for text, *_ in member.__nb_signature__:
                # An array's type is no Python expression, and a default is a reference.
                plain = re.sub(r"ndarray\[[^]]*\]|\\=?\d+", "None", text.split(" -> ")[0])
                yield prefix + name, shape(ast.parse(f"{plain}: ...").body[0])
        elif not name.startswith("_"):
            yield prefix + name, None
            if isinstance(member, type):
                yield from bound(member, f"{name}.")


def test_the_stub_has_the_modules_names_and_signatures():
    assert set(declared(STUB.body)) == set(bound(_core))
