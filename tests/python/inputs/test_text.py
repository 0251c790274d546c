from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

import hingewood as hw

PLAIN = ["the", "food", "was", "and", "room", "staff", "quite", "très", "again", "we", "stayed"]


def reviews(rows=200, seed=0):
    random = np.random.default_rng(seed)
    liked = random.random(rows) < 0.5
    texts = [
        " ".join(random.permutation([*random.choice(PLAIN, 7), random.choice(own)])) + "."
        for own in np.where(liked[:, None], ["Lovely", "superb"], ["AWFUL", "dirty"])
    ]
    return pd.DataFrame({"review": texts, "liked": np.where(liked, "yes", "no")})


def test_the_features_are_scikit_learns_tf_idf():
    rows, new = reviews(), reviews(seed=1)
    words = TfidfVectorizer(sublinear_tf=True, smooth_idf=False).fit(rows["review"])
    ours = hw.train(rows, "liked", "linear", tol=1e-9)
    plain = hw.LinearSVC(tol=1e-9, loss=ours.loss)
    plain.fit(words.transform(rows["review"]), rows["liked"])
    expected = plain.decision_function(words.transform(new["review"]))
    assert ours.decision_function(new) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("kind", ["linear", "svm", "blend"])
def test_sentences_are_words_by_default_and_explanations_name_them(command, kind):
    for seed, name in enumerate(["old.csv", "new.csv"]):
        reviews(seed=seed).assign(nights=np.arange(200) % 4).to_csv(name, index=False)
    out, err = command.run(f"train old.csv --target liked --model {kind} -o m.hw")
    assert ("review, as the tf-idf of 15 words" in out, err) == (True, "")
    assert command.json("evaluate m.hw new.csv")["accuracy"] == 1
    (words,) = command.json("explain m.hw new.csv --row 3")["words"]
    assert words[0]["word"] in {"lovely", "superb", "awful", "dirty"}
    assert words[0]["word"] in command.run("explain m.hw new.csv --row 3")[0]
    assert words[0]["word"] in repr(hw.load("m.hw").explain(reviews(seed=1).assign(nights=3)[3:4]))
    assert command.run("report m.hw new.csv --row 3 -o r.html")[1] == ""
    assert f": {words[0]['word']} " in Path("r.html").read_text(encoding="utf-8")
    assert "No difference" in command.run("train new.csv --like m.hw -o again.hw")[0]


def test_a_words_effect_is_what_predicting_without_it_gives():
    model = hw.train(reviews(), "liked")
    row = pd.DataFrame({"review": ["Superb, superb food; unheard-of"]})
    without = pd.DataFrame({"review": ["food", "superb superb"]})
    effects = {word: values[0] for _, word, values in model.explain(row).words[0]}
    expected = model.decision_function(row) - model.decision_function(without)
    assert effects == pytest.approx(dict(zip(["superb", "food"], expected, strict=True)), abs=1e-5)


def test_words_of_few_rows_stay_out_of_the_file(tmp_path):
    rows = reviews()
    rows.loc[:1, "review"] += " ask for zebedee"
    rows.loc[2:9, "review"] = "my code is xyzzy"
    hw.train(rows, "liked").save(tmp_path / "m.hw")
    saved = (tmp_path / "m.hw").read_bytes()
    assert (b"superb" in saved, b"zebedee" in saved, b"xyzzy" in saved) == (True, False, False)


def test_a_fold_does_not_know_the_words_of_its_held_out_rows():
    rows = reviews(120)
    rows["liked"] = np.random.default_rng(1).choice(["yes", "no"], 40).repeat(3)
    rows["guest"] = np.arange(120) // 3
    rows["review"] += " guest" + rows["guest"].astype(str)
    assert hw.cv(rows, "liked", "linear", group="guest").accuracy < 0.7


def test_names_are_not_sentences_unless_they_are_called_so():
    rows = reviews().assign(name=[f"Guest{row}, Mr. Owen Harris" for row in range(200)])
    with pytest.warns(UserWarning, match="left out column 'name'"):
        assert list(hw.train(rows, "liked").feature_names_in_) == ["review"]
    assert hw.train(rows, "liked", text="name").n_features_in_ == 2


def test_ideographs_are_words_and_empty_cells_are_allowed():
    texts = [f"{'好' if row % 2 else '坏'}的房间{row}号" if row > 4 else None for row in range(60)]
    rows = pd.DataFrame({"review": texts, "liked": np.arange(60) % 2})
    model = hw.train(rows, "liked", "linear", text="review")
    assert list(model.predict(pd.DataFrame({"review": ["很好", "很坏"]}))) == [1, 0]


def test_refusals():
    rows = reviews().assign(nights=np.arange(200) % 4)
    model = hw.train(rows, "liked", "linear")
    for call in [
        lambda: model.export("sql"),
        lambda: model.export("onnx"),
        lambda: model.counterfactual(rows[:1]),
        lambda: model.partial_dependence(rows, "review"),
        lambda: hw.train(rows, "liked", "forest", text="review"),
    ]:
        with pytest.raises(hw.ParameterError, match="words"):
            call()
    with pytest.warns(UserWarning, match="linear and svm learn from its words"):
        hw.train(rows, "liked", "forest")


def test_a_blend_of_nothing_but_text_has_no_trees():
    members = hw.compare(reviews(), "liked", blend=True).best.members_
    assert {type(member) for _, member in members} == {hw.SVC, hw.LinearSVC}
