"""The tables of the tree and forest suites."""

from bench.contenders import HINGEWOOD, ONNX, SKLEARN, Contender
from bench.report import Race, leading_cells, rows_of, table


def forest_times_table(races: list[Race]) -> str:
    header = ["Workload", "Rows x columns", "Contender", "Version", "Fit, s", "Predict, s"]
    header += ["Peak MB", "MB added by the fit", "Accuracy", "Quality", "Runs", "Day"]
    return rows_of(races, header, _times_row)


def _times_row(race: Race, contender: Contender) -> list[str]:
    result = race.results[contender]
    return [
        *leading_cells(race, contender),
        f"{result.predict:.3g}",
        f"{result.megabytes:,.0f}",
        f"{result.fit_megabytes:,.0f}",
        f"{'' if result.rmse is None else 'RMSE '}{result.score:.4f}",
        race.quality(contender),
        str(result.runs),
        result.day,
    ]


def _share(ours: float | None, theirs: float | None) -> str:
    return f"{ours:,.1f} / {theirs:,.1f} = {ours / theirs:.2f}" if ours and theirs else ""


def sizes_table(races: list[Race]) -> str:
    rows = []
    for race in races:
        ours, theirs = race.results.get(HINGEWOOD), race.results.get(SKLEARN)
        if ours and theirs:
            saved = _share(ours.saved_megabytes, theirs.saved_megabytes)
            peak = _share(ours.megabytes, theirs.megabytes)
            rows.append([race.problem.workload.name, saved, peak])
    return table(["Workload", "Saved MB, ours / scikit-learn's pickle", "Peak MB, likewise"], rows)


def row_table(races: list[Race]) -> str:
    rows = []
    for race in races:
        ours, theirs = race.results.get(HINGEWOOD), race.results.get(ONNX)
        cells = [f"{result.predict * 1e6:.1f}" if result else "" for result in [ours, theirs]]
        ratio = f"{theirs.predict / ours.predict:.2f}x" if ours and theirs else ""
        version = theirs.version if theirs else ""
        quality = race.quality(HINGEWOOD) if ours else ""
        rows.append([race.problem.workload.name, *cells, version, ratio, quality])
    header = ["Workload", "Ours, microseconds", "ONNX Runtime", "Its version", "Ratio", "Quality"]
    return table(header, rows)
