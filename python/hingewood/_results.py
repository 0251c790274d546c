"""What `inspect`, `evaluate`, `cv` and `compare` return."""

import json
import re
from collections.abc import Callable
from typing import Any

from hingewood import _core
from hingewood._display import Figure, figure_of, frame_of, notebook_view
from hingewood._report import Report


class Result:
    """It prints what the command prints, and its attributes are the keys of the command's JSON."""

    def __init__(self, text: str, described: str) -> None:
        text = re.sub(r"with\s--row\s", "the rows ", text)
        self._text = text.replace("--json", "to_dict()").rstrip()
        self._described: dict[str, Any] = json.loads(described)

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON."""
        return dict(self._described)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._described:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return self._described[name]

    def __getitem__(self, key: str) -> Any:
        return self._described[key]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._described]

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return notebook_view(self)


class Inspection(Result):
    """A table's `columns`, and what each tells of the target."""

    def to_frame(self) -> Any:
        """A pandas frame with a row for each column."""
        return frame_of(self.columns)

    def plot(self) -> Figure:
        """Each column's information gain or, without a target, its missing values."""
        key, title, measure = (
            "information_gain",
            "What the columns tell",
            "Information gain, in bits",
        )
        caption = "How much of the target's entropy each column removes on its own."
        if self.entropy is None:
            key, title, measure = "missing", "Missing values", "Rows without a value"
            caption = f"The table has {self.rows:,} rows."
        ranked = sorted(self.columns, key=lambda column: -(column[key] or 0))
        names, values = [each["name"] for each in ranked], [each[key] or 0 for each in ranked]
        return figure_of(_core.bar_figure(title, caption, measure, names, values, []))


class Scores(Result):
    def to_frame(self, part: str = "scores") -> Any:
        """A pandas frame of the "scores", "classes", "confusion", "worst" rows or "groups"."""
        parts = [
            name
            for name in ("scores", "classes", "confusion", "worst", "groups")
            if name in self._described
        ]
        if part == "scores" and part not in parts:  # An outlier detector without labels.
            return frame_of([{"rows": self.rows, "outliers": self.outliers}])
        if part not in parts:
            raise _core.ParameterError(f"part is {part!r}; this result has {', '.join(parts)}")
        if part == "confusion":
            return frame_of(self.confusion, self.labels, self.labels).rename_axis(
                index="true", columns="predicted"
            )
        if part == "classes":
            return frame_of(self.classes)
        if part == "worst":
            return frame_of([_with_kept(row) for row in self.worst])
        rows = {name: _flat(each) for name, each in self[part].items()}
        return frame_of(list(rows.values()), list(rows)).rename_axis(
            self.by if part == "groups" else "metric"
        )


def _with_kept(row: dict[str, Any]) -> dict[str, Any]:
    own = {key: value for key, value in row.items() if key != "kept"}
    return own | {
        f"kept_{name}" if name in own else name: cell for name, cell in row.get("kept", {}).items()
    }


def _flat(described: dict[str, Any]) -> dict[str, Any]:
    """Its numbers, with any interval as two more."""
    numbers = {
        key: value
        for key, value in described.items()
        if not isinstance(value, list | dict | str) and key != "interval"
    }
    return numbers | dict(zip(["low", "high"], described.get("interval") or [], strict=False))


class Evaluation(Scores):
    """A model's scores on labelled rows, such as `accuracy` or `rmse`, and any `worst` rows."""

    def __init__(self, text: str, described: str, draw: Callable[[], dict[str, Figure]]) -> None:
        super().__init__(text, described)
        self._figures: dict[str, Figure] | Callable[[], dict[str, Figure]] = draw

    @property
    def figures(self) -> dict[str, Figure]:
        """The report's figures of the scores, by name. They are drawn on first use."""
        if callable(self._figures):
            self._figures = self._figures()
        return self._figures

    def plot(self, name: str | None = None) -> Figure:
        """One of `figures`: by default the confusion matrix, or true against predicted values."""
        if name is not None and name not in self.figures:
            raise _core.ParameterError(f"name is {name!r}; give one of {', '.join(self.figures)}")
        return self.figures[name or next(iter(self.figures))]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_figures": self.figures}


class CrossValidation(Scores):
    """Each metric's mean over the folds."""

    def plot(self, metric: str | None = None) -> Figure:
        """One metric in each fold: by default accuracy or RMSE."""
        metric = metric or next(iter(self.scores))
        if metric not in self.scores:
            raise _core.ParameterError(
                f"metric is {metric!r}; give one of {', '.join(self.scores)}"
            )
        score = self.scores[metric]
        names = [f"Fold {place + 1}" for place in range(len(score["folds"]))]
        caption = f"The mean is {score['value']:.4g}, and the baseline {score['baseline']:.4g}."
        title = _core.metric_title(metric)
        return figure_of(_core.bar_figure("The folds", caption, title, names, score["folds"], []))


class Comparison(Result):
    """Each kind of model after tuning. `best` is the `winner`, fitted again on all the rows."""

    def __init__(self, compared: _core.Compared, best: Any, report: Callable[[], Report]) -> None:
        super().__init__(*compared.printed())
        self.best = best
        self._figure = figure_of(compared.figure())
        self._report: Callable[[], Report] | None = report

    def to_frame(self) -> Any:
        """A pandas frame with a row for each model."""
        rows = []
        for model in self.models:
            held_out = _flat(model.get("held_out", {}))
            rows.append(model | held_out | {"held_out": held_out.get("value")})
        return frame_of(rows).drop(columns="value").set_index("model")

    def plot(self) -> Figure:
        """Each model's held-out and cross-validated score."""
        return self._figure

    def report(self) -> Report:
        """The comparison, and then the winner on the rows that were held out."""
        if self._report is None:
            raise _core.Error("a pickle does not hold the rows for a report; compare again")
        return self._report()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_report": None}
