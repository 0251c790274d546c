"""Finds the category of a text, by the tables of the JSON export.

No operator trims text or folds its case the same way everywhere, but a regular expression can.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from hingewood._onnx.graph import INT64, ML_DOMAIN, Graph

UNSEEN, MISSING = -1, -2
_PADDING = "[ \\t\\x00\u00a0\u2009\u202f]*"
# RE2 refuses a very long pattern.
_LONGEST = 20_000

Entries = list[tuple[str, int]]


def category_codes(
    graph: Graph, texts: str, matching: dict[str, Any], folds: list[list[str]]
) -> str:
    """Each text's position among the categories, or UNSEEN or MISSING."""
    exact, values, folded = (
        [(key, MISSING if code is None else code) for key, code in matching[table]]
        for table in ("text", "value", "folded")
    )
    forms = defaultdict(list)
    for form, letter in folds:
        forms[letter].append(form)
    # One character may fold to several, as ß does.
    several = sorted((text for text in forms if len(text) > 1), key=len, reverse=True)
    piece = re.compile("|".join([*map(re.escape, several), "."]), re.DOTALL)
    loose = {code for _, code in values + folded} - {MISSING}
    codes = graph(
        "LabelEncoder",
        texts,
        domain=ML_DOMAIN,
        keys_strings=[text for text, _ in exact],
        values_int64s=[code for _, code in exact],
        default_int64=UNSEEN,
    )
    for patterns in (
        [(re.escape(text), code) for text, code in exact if code not in loose],
        [(_number_pattern(value), code) for value, code in values],
        [(_folded_pattern(piece.findall(text), forms), code) for text, code in folded],
    ):
        for group in _groups(patterns):
            codes = graph(
                "Where", graph("Equal", codes, UNSEEN), _match(graph, texts, group), codes
            )
    return codes


def _number_pattern(value: float) -> str:
    whole, fraction = np.format_float_positional(abs(value), trim=".").split(".")
    sign = "-" if value < 0 else r"\+?" if value > 0 else "[-+]?"
    end = rf"\.{fraction}0*" if fraction else r"(?:\.0*)?"
    return f"{sign}0*{whole.lstrip('0') if fraction else whole}{end}"


def _folded_pattern(pieces: list[str], forms: dict[str, list[str]]) -> str:
    def either(piece: str) -> str:
        if len(piece) > 1:
            plain = ["".join(map(either, piece))]
        else:
            plain = [re.escape(piece), *([piece.upper()] if "a" <= piece <= "z" else [])]
        return "(?:" + "|".join([*plain, *map(re.escape, forms.get(piece, []))]) + ")"

    # Folding takes one full stop off the end, and what is then left there needs it.
    text = "".join(pieces)
    stop = r"\." if text != "." and text.endswith((".", " ")) else r"\.?"
    return "".join(map(either, pieces)) + stop


def _groups(patterns: Entries) -> Iterator[Entries]:
    group: Entries = []
    size = 0
    for entry in patterns:
        if group and size + len(entry[0]) > _LONGEST:
            yield group
            group, size = [], 0
        group.append(entry)
        size += len(entry[0])
    if group:
        yield group


def _match(graph: Graph, texts: str, patterns: Entries) -> str:
    """The code of the one pattern that matches. An expression finds each bit of its place."""
    codes = [UNSEEN, *sorted({code for _, code in patterns})]
    places = {code: place for place, code in enumerate(codes)}
    total = graph.constant(0, np.int64)
    for bit in range((len(codes) - 1).bit_length()):
        chosen = "|".join(pattern for pattern, code in patterns if places[code] >> bit & 1)
        found = graph.matches(texts, f"{_PADDING}(?:{chosen}){_PADDING}")
        total = graph("Add", total, graph("Mul", graph("Cast", found, to=INT64), 1 << bit))
    return graph("Gather", np.array(codes, np.int64), total)
