"""The tables of the grid suite."""

from bench.contenders import HINGEWOOD, Contender
from bench.report import Race, table

MEAN_SCORE_TOLERANCE = 0.002


def _largest_difference(race: Race, contender: Contender) -> float | None:
    """Of a grid point's mean score, from the reference's."""
    reference, scores = race.results.get(race.reference), race.results[contender].mean_scores
    if reference is None or reference.mean_scores is None or scores is None:
        return None
    return max(abs(one - other) for one, other in zip(scores, reference.mean_scores, strict=True))


def _ratio(race: Race) -> str:
    """Our time counts only with equal scores. A peer's counts whatever its scores."""
    ours = next((each for each in race.results if each.name == HINGEWOOD.name), None)
    peers = [each for each in race.results if each.is_peer]
    if ours is None or not peers:
        return ""
    difference = _largest_difference(race, ours)
    if difference is None or difference > MEAN_SCORE_TOLERANCE:
        return "unchecked" if difference is None else "**unequal**"
    fastest = min(peers, key=lambda peer: race.results[peer].fit)
    bound = "over " if race.results[fastest].timed_out else ""
    return f"{bound}{race.results[fastest].fit / race.results[ours].fit:.1f}x {fastest.name}"


def grid_ratios_table(races: list[Race]) -> str:
    rows = [[race.problem.workload.name, _ratio(race)] for race in races]
    return table(["Workload", "Ratio"], rows)


def grid_times_table(races: list[Race]) -> str:
    header = ["Workload", "Contender", "Version", "Search, s", "Best mean score"]
    header += ["Largest difference of a mean score", "Peak MB", "Runs", "Day"]
    return table(header, [_row(race, contender) for race in races for contender in race.results])


def _row(race: Race, contender: Contender) -> list[str]:
    result, difference = race.results[contender], _largest_difference(race, contender)
    cells = ["", f"over {result.fit:g}", "", "", ""]
    if not result.timed_out:
        cells = [
            result.version,
            f"{result.fit:.3g}",
            f"{result.score:.4f}",
            "" if difference is None else f"{difference:.4f}",
            f"{result.megabytes:,.0f}",
        ]
    return [race.problem.workload.name, contender.name, *cells, str(result.runs), result.day]
