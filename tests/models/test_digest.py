"""The digest of a training table, as docs/model-file.md defines it."""

import struct

import numpy as np
import pytest
from scipy import sparse

from hingewood import DecisionTreeClassifier

WORD = 2**64


def split_mix(seed):
    bits = (seed + 0x9E3779B97F4A7C15) % WORD
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % WORD
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % WORD
    return bits ^ bits >> 31


def bits_of(cell):
    if np.isnan(cell):
        return 2**32 - 1
    return int((np.float32(np.clip(cell, -3e38, 3e38)) + np.float32(0)).view(np.uint32))


def digest_of(rows):
    seeds = (
        sum(bits_of(float(cell)) * (split_mix(place) | 1) for place, cell in enumerate(row))
        for row in rows
    )
    return sum(map(split_mix, seeds)) % WORD


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, sparse.csr_array])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_file_holds_the_documented_digest(form, dtype, tmp_path):
    edges = [0.0, -0.0, np.nan, 3.2e38, np.finfo(dtype).min, 1e-40, -1e-60, 1.5, -2.25]
    X = np.random.default_rng(0).choice(edges, (12, 37)).astype(dtype)
    DecisionTreeClassifier(max_depth=1).fit(form(X), [0, 1] * 6).save(tmp_path / "model.hw")
    section = (tmp_path / "model.hw").read_bytes()[-24:-4]
    assert struct.unpack("<4sQQ", section) == (b"DGST", 8, digest_of(X))
