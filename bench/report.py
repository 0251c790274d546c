"""Judges results and writes them as Markdown."""

import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from bench.contenders import Contender
from bench.runner import Result
from bench.workloads import Problem

STEPS = ["fit", "predict"]
SCORE_TOLERANCE = 0.001
OBJECTIVE_TOLERANCE = 1e-4
GAP_TOLERANCE = 1e-4
FOREST_ACCURACY_TOLERANCE = 0.003
FOREST_RMSE_TOLERANCE = 0.01


@dataclass(frozen=True)
class Race:
    """The results on one problem, and the contender whose quality the others must match."""

    problem: Problem
    results: dict[Contender, Result]
    reference: Contender

    def objective_difference(self, contender: Contender) -> float | None:
        reference = self.results.get(self.reference)
        objective = self.results[contender].dual_objective
        if reference is None or reference.dual_objective is None or objective is None:
            return None
        return (objective - reference.dual_objective) / abs(reference.dual_objective)

    def quality(self, contender: Contender) -> str:
        if self.results[contender].timed_out:
            return "unfinished"
        if self.reference not in self.results or self.results[self.reference].timed_out:
            return "unchecked"
        if contender == self.reference:
            return "reference"
        reference = self.results[self.reference]
        change = self.results[contender].score - reference.score
        if not self.problem.workload.estimator.startswith("svm."):
            # Trees are random, so they need only be no worse.
            if reference.rmse is None:
                return "equal" if round(-change, 9) <= FOREST_ACCURACY_TOLERANCE else "unequal"
            return "equal" if change <= FOREST_RMSE_TOLERANCE * reference.rmse else "unequal"
        same_score = round(abs(change), 9) <= SCORE_TOLERANCE
        same_objective = abs(self.objective_difference(contender) or 0) <= OBJECTIVE_TOLERANCE
        return "equal" if same_score and same_objective else "unequal"

    def ratio(self, step: str, any_peer: bool = False) -> tuple[float, Contender] | None:
        """The fastest peer's time over ours, and that peer. Only times at equal quality count."""
        times = {
            contender: float(getattr(result, step))
            for contender, result in self.results.items()
            if self.quality(contender) in {"equal", "reference"}
            or (any_peer and contender.is_peer and not result.timed_out)
        }
        ours = [contender for contender in times if not contender.is_peer]
        peers = [contender for contender in times if contender.is_peer]
        if not ours or not peers:
            return None
        fastest = min(peers, key=times.__getitem__)
        return times[fastest] / times[ours[0]], fastest


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def times_table(races: list[Race]) -> str:
    header = ["Workload", "Rows x columns", "Contender", "Version", "Fit, s", "Predict, s"]
    regresses = any(result.rmse is not None for race in races for result in race.results.values())
    header += [
        "Peak MB",
        "RMSE" if regresses else "Accuracy",
        "Dual objective",
        "Off reference",
        "Quality",
        "Runs",
        "Day",
    ]
    return rows_of(races, header, _times_row)


def unfinished_row(race: Race, contender: Contender, width: int) -> list[str]:
    shape = "{:,} x {:,}".format(*race.problem.shape)
    limit = f"over {race.results[contender].fit:g} s"
    return [race.problem.workload.name, shape, contender.name, "", limit] + [""] * (width - 5)


def rows_of(
    races: list[Race], header: list[str], row: Callable[[Race, Contender], list[str]]
) -> str:
    """A table with a row for each result, whose fifth column is the time of the fit."""
    return table(
        header,
        (
            unfinished_row(race, who, len(header)) if result.timed_out else row(race, who)
            for race in races
            for who, result in race.results.items()
        ),
    )


def leading_cells(race: Race, contender: Contender) -> list[str]:
    """The workload, its size, the contender, its version and the time of its fit."""
    result = race.results[contender]
    return [
        race.problem.workload.name,
        "{:,} x {:,}".format(*race.problem.shape),
        contender.name,
        result.version,
        f"{result.fit:.3g}",
    ]


def _times_row(race: Race, contender: Contender) -> list[str]:
    result, difference = race.results[contender], race.objective_difference(contender)
    return [
        *leading_cells(race, contender),
        f"{result.predict:.3g}",
        f"{result.megabytes:,.0f}",
        f"{result.score:.4f}",
        "" if result.dual_objective is None else f"{result.dual_objective:.7g}",
        "" if difference is None else f"{difference:+.1e}",
        race.quality(contender),
        str(result.runs),
        result.day,
    ]


def ratios_table(races: list[Race]) -> str:
    # A peer's lower quality must not flatter us unseen, so its ratio then gets columns too.
    columns = [(step, False) for step in STEPS]
    if any(race.ratio(step) != race.ratio(step, True) for race in races for step in STEPS):
        columns += [(step, True) for step in STEPS]
    header = ["Workload"] + [
        f"{step.capitalize()} ratio{', peers of any quality' if any_peer else ''}"
        for step, any_peer in columns
    ]
    rows = [
        [race.problem.workload.name, *(_ratio_cell(race.ratio(*column)) for column in columns)]
        for race in races
    ]
    if len(races) > 1:
        means = [_mean_cell([race.ratio(*column) for race in races]) for column in columns]
        rows.append(["**Geometric mean**", *means])
    return table(header, rows)


def _ratio_cell(ratio: tuple[float, Contender] | None) -> str:
    if ratio is None:
        return "no pair of times at equal quality"
    return f"{ratio[0]:.2f}x {ratio[1].name}{' (**a loss**)' if ratio[0] < 1 else ''}"


def _mean_cell(ratios: list[tuple[float, Contender] | None]) -> str:
    values = [ratio[0] for ratio in ratios if ratio is not None]
    if not values:
        return ""
    partial = f" over {len(values)} of {len(ratios)}" if len(values) < len(ratios) else ""
    return f"**{statistics.geometric_mean(values):.2f}x**{partial}"


def _linear_ratio(race: Race) -> tuple[float, Contender] | None:
    """Our time counts only with a proved gap. A peer's counts wherever it stopped."""
    ours = race.results.get(race.reference)
    if ours is None or ours.gap is None or ours.gap > GAP_TOLERANCE:
        return None
    return race.ratio("fit", any_peer=True)


def linear_ratios_table(races: list[Race]) -> str:
    rows = [[race.problem.workload.name, _ratio_cell(_linear_ratio(race))] for race in races]
    rows.append(["**Geometric mean**", _mean_cell([_linear_ratio(race) for race in races])])
    return table(["Workload", "Fit ratio"], rows)


def linear_times_table(races: list[Race]) -> str:
    header = ["Workload", "Rows x columns", "Contender", "Version", "Fit, s", "Gap", "Objective"]
    header += ["Above ours", "Accuracy", "Peak MB", "MB added by the fit", "Runs", "Day"]
    return rows_of(races, header, _linear_row)


def _linear_row(race: Race, contender: Contender) -> list[str]:
    result, ours = race.results[contender], race.results.get(race.reference)
    excess = ""
    if contender.is_peer and ours and ours.objective and result.objective:
        excess = f"{result.objective / ours.objective - 1:+.1e}"
    return [
        *leading_cells(race, contender),
        "" if result.gap is None else f"{result.gap:.1e}",
        f"{result.objective:.7g}",
        excess,
        f"{result.score:.4f}",
        f"{result.megabytes:,.0f}",
        "" if result.fit_megabytes is None else f"{result.fit_megabytes:,.0f}",
        str(result.runs),
        result.day,
    ]
