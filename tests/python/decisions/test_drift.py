"""Drift against the summaries in a model, and what those summaries keep."""

import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hingewood as hw


def rows(seed, count=2000):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "normal": random.normal(50, 10, count),
            "skewed": random.lognormal(5, 2, count),
            "mostly_zero": (random.random(count) < 0.02) * 1,
            "count": random.poisson(2, count),
            "day": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(random.integers(0, 300, count), "D"),
            "town": random.choice(["Oslo", "Bern", "Rome"], count, p=[0.6, 0.3, 0.1]),
            "y": random.integers(2, size=count),
        }
    )


@pytest.fixture(scope="module")
def model():
    return hw.train(rows(0), "y", "linear")


@pytest.mark.parametrize("count", [1, 30, 200, 20_000])
def test_more_of_the_same_has_not_moved(model, count):
    assert sum(len(model.drift(rows(seed, count)).moved) for seed in range(1, 11)) <= 1


@pytest.mark.parametrize(
    ("name", "change", "values"),
    [
        ("normal", lambda column: column + 6, "above"),
        ("normal", lambda column: 50 + (column - 50) * 2, ""),
        ("normal", lambda column: column.mask(column.index % 5 == 0), "missing"),
        ("skewed", lambda column: column / 100, "up to"),
        ("mostly_zero", lambda column: column.mask(column.index % 4 == 0, 1), "above 0"),
        ("day", lambda column: column + pd.Timedelta(days=365), "above 2024-"),
        ("town", lambda column: column.replace("Rome", "Roma"), "new categories"),
    ],
)
def test_the_column_that_moved_is_named(model, name, change, values):
    new = rows(1)
    found = model.drift(new.assign(**{name: change(new[name])}))
    assert found.moved == [name]
    assert found.columns[0].values.startswith(values)
    assert name in repr(found)


def test_the_index_is_the_textbook_one(model):
    new = rows(1).assign(town=np.repeat(["Oslo", "Bern", "Rome"], [400, 600, 1000]))
    then, now = (each.town.value_counts(normalize=True) for each in (rows(0), new))
    first = model.drift(new).to_frame().iloc[0]
    assert first.psi == pytest.approx(((now - then) * np.log(now / then)).sum())
    assert (first["values"], first.training_share, first.share) == ("Rome", then["Rome"], 0.5)


def test_rows_without_weight_are_not_summarised():
    both = pd.concat([rows(0).assign(w=1), rows(1).assign(w=0, normal=0)])
    assert hw.train(both, "y", "tree", weight="w").drift(rows(2)).moved == []


def summaries(frame, path):
    hw.train(frame, "y", "tree", max_depth=1).save(path)
    content = path.read_bytes()
    start = content.index(b"MARG") + 12
    return content[start : start + struct.unpack_from("<Q", content, start - 8)[0]]


def test_the_summaries_give_no_row_away(tmp_path):
    frame = rows(0)[["normal", "skewed", "y"]]
    kept = summaries(frame, tmp_path / "model.hw")
    assert not any(struct.pack(">d", value)[:6] in kept for value in [*frame.normal, *frame.skewed])
    # Not even the size of an extreme value shows.
    assert summaries(frame.replace(frame.skewed.max(), 1e12), tmp_path / "model.hw") == kept


def test_a_model_without_summaries_says_so():
    folder = Path(__file__).parents[2] / "models/format-1"
    with pytest.raises(hw.ParameterError, match="train it again"):
        hw.load(folder / "svc.hw").drift(folder / "numbers.csv")
    with pytest.raises(hw.ParameterError, match="20 rows or more"):
        hw.train(rows(0, 12), "y").drift(rows(1))
