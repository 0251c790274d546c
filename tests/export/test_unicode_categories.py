"""Case and the way accents are stored do not count in any script, in `predict` or in an export."""

import unicodedata
import warnings

import numpy as np
import pandas as pd
import pytest
from runners import FILE_RUNNERS, FRAME_RUNNERS

import hingewood

CITIES = [
    *["Plzeň", "Łódź", "Timișoara", "Hà Nội", "Zürich"],
    *["Αθήνα", "Βόλος", "Йошкар-Ола", "Київ", "თბილისი"],
    *["서울", "부산", "ながの", "北京", "القاهرة", "أسوان", "ঢাকা", "ಬೆಂಗಳೂರು"],
]
# A change of case loses their spelling, so the lists in an export cannot hold every way back.
LOSSY = ["Gießen", "İzmir", "Ayd\u0131n", "Երևան"]


def decomposed(text):
    return unicodedata.normalize("NFD", text)


FORMS = {
    "same": str,
    "upper": str.upper,
    "lower": str.lower,
    "decomposed": decomposed,
    "decomposed upper": lambda text: decomposed(text.upper()),
}


def missed_cells(names, cells, kind, folder):
    """By each way to predict, the cells that do not find their category. They run through the
    names again and again."""
    frame = pd.DataFrame({"x": names * 3, "y": [*range(len(names))] * 3})
    params = {"ccp_alpha": 0} if kind == "tree" else {}
    model = hingewood.train(frame, "y", kind, task="regress", **params)
    values = model.predict(pd.DataFrame({"x": names}))
    assert len(set(values)) == len(names)

    rows = pd.DataFrame({"x": cells, "z": 0})
    rows.to_csv(path := folder / "rows.csv", index=False)
    with warnings.catch_warnings(action="error"):
        found = {"file": model.predict(path), "frame": model.predict(rows)}
    found |= {run.__name__: run(model, path) for run in FILE_RUNNERS}
    found |= {run.__name__: run(model, rows) for run in FRAME_RUNNERS}
    expected = np.resize(values, len(cells))
    wrong = {way: ~np.isclose(np.array(each, float), expected) for way, each in found.items()}
    return {way: rows["x"][where].tolist() for way, where in wrong.items() if where.any()}


@pytest.mark.parametrize(
    ("trained", "kind"), [("same", "linear"), ("decomposed", "tree"), ("upper", "tree")]
)
def test_every_form_finds_its_category(trained, kind, tmp_path):
    names = [FORMS[trained](city) for city in CITIES]
    cells = [form(city) for form in FORMS.values() for city in CITIES]
    assert missed_cells(names, cells, kind, tmp_path) == {}


def test_letters_with_no_capital_of_their_own(tmp_path):
    cells = [FORMS[form](city) for form in FORMS if form != "lower" for city in LOSSY]
    assert missed_cells(LOSSY, cells, "linear", tmp_path) == {}
    cells = [form(city) for form in FORMS.values() for city in LOSSY]
    missed = missed_cells([city.upper() for city in LOSSY], cells, "linear", tmp_path)
    assert not missed.keys() & {"file", "frame"}


def test_column_names_match_in_any_form():
    frame = pd.DataFrame({"Výška": [1.0, 2, 3, 4], "크기": [0.0, 1, 0, 1], "y": [*"aabb"]})
    model = hingewood.train(frame, "y", "tree", ccp_alpha=0)
    renamed = frame.rename(columns=FORMS["decomposed upper"])
    assert model.predict(renamed).tolist() == model.predict(frame).tolist()
