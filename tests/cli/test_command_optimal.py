from pathlib import Path

import numpy as np
import pytest

TRAIN = "train shapes.csv --target shape -o model.hw --model tree"
OPTIMAL = f"{TRAIN} --search optimal --max-depth 2"


def test_every_summary_gives_the_proof(command, shapes):
    for words in (f"{OPTIMAL} --ccp-alpha 0.01", "show model.hw"):
        found = command.json(words)
        assert found["optimal"] is True
        assert found["lower_bound"] == found["objective"]
        assert f"lower bound {found['objective']:.6g}: optimal" in command.run(words)[0]
    wrong = 1 - command.json("evaluate model.hw shapes.csv")["scores"]["accuracy"]["value"]
    assert found["objective"] == pytest.approx(wrong + 0.01 * found["leaves"])
    command.run("report model.hw shapes.csv -o page.html")
    assert "It is optimal: no tree of depth 2" in Path("page.html").read_text()


def test_train_chooses_the_price_and_has_a_time_limit(command, shapes):
    params = command.json(OPTIMAL)["params"]
    assert (params["ccp_alpha"], params["time_limit"]) == ("cv", 60)
    assert command.json(f"{OPTIMAL} --tune --folds 2")["optimal"] is True


def test_a_stopped_search_says_so(command, shapes):
    text, warning = command.run(f"{OPTIMAL} --max-cuts 0 --ccp-alpha 0")
    assert "not proven optimal" in text
    assert "raise max_cuts" in warning


def test_the_summary_names_the_columns_that_the_proof_covers_in_part(command):
    Path("towns.csv").write_text(
        "town,y\n" + "".join(f"t{i % 12},{i % 4 == 0}\n" for i in range(99))
    )
    words = "train towns.csv --target y -o model.hw --model tree --search optimal --max-depth 1"
    assert "only some sets of the categories of town" in command.run(words)[0]
    assert command.json(words)["restricted_columns"] == ["town"]


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--search optimal", "needs a max_depth"),
        ("--time-limit 5", "--time-limit does not apply to the greedy search"),
        ("--search optimal --max-depth 2 --target kind", "takes one target"),
    ],
)
def test_flags_that_do_not_go_together_are_refused(command, flags, reason):
    Path("two.csv").write_text("x,shape,kind\n1,a,b\n2,b,a\n")
    assert reason in command.error(f"{TRAIN.replace('shapes', 'two')} {flags}", 2)


def test_compare_offers_it_and_says_what_it_gives_up(command):
    X = np.random.default_rng(0).normal(size=(400, 4)).round(1)
    np.savetxt("sum.csv", np.c_[X, X.sum(axis=1) > 0], "%g", ",", header="a,b,c,d,y", comments="")
    found = command.json("compare sum.csv --target y --metric accuracy --folds 2")
    readable = found["readable"]
    assert (readable["params"]["search"], readable["depth"]) == ("optimal", 3)
    winner = next(each for each in found["models"] if each["model"] == found["winner"])
    loss = winner["held_out"]["value"] - readable["held_out"]["value"]
    assert any(f"gives up {100 * loss:.2f}%" in remark for remark in found["remarks"])
