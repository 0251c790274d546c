"""The sweep's ratios, as a table and as a picture."""

import math
import statistics
from collections.abc import Iterator
from typing import NamedTuple

from bench.contenders import HINGEWOOD, WORK_FOLDER
from bench.report import STEPS, Race, table

COLOURS = {"fit": "#0072b2", "predict": "#d55e00"}
TICKS = [0.25, 0.5, 1, 2, 4, 8, 16, 32, 64]


class Cell(NamedTuple):
    name: str
    rows: int
    ratios: dict[str, float]
    score: float
    reference_score: float
    is_equal: bool  # Whether our quality equals the reference's.


def _cell(race: Race) -> Cell:
    ours = race.results[HINGEWOOD]
    # Noise in a small test set must not rule out the fastest peer, so any that finished counts.
    peers = [result for who, result in race.results.items() if who.is_peer and not result.timed_out]
    ratios = {
        step: min(getattr(peer, step) for peer in peers) / getattr(ours, step) for step in STEPS
    }
    scores = ours.score, race.results[race.reference].score
    return Cell(
        race.problem.workload.name,
        race.problem.shape[0],
        ratios,
        *scores,
        race.quality(HINGEWOOD) == "equal",
    )


def _picture(cells: list[Cell]) -> str:
    def x(ratio: float) -> float:
        return round(290 + 52 * math.log2(min(max(ratio, TICKS[0]), TICKS[-1]) / TICKS[0]), 1)

    bottom = 40 + 18 * len(cells)
    parts = [f'<rect width="730" height="{bottom + 30}" fill="white"/>']
    for tick in TICKS:
        colour = "black" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{x(tick)} 30V{bottom}" stroke="{colour}"/>')
        parts.append(f'<text x="{x(tick)}" y="{bottom + 16}" text-anchor="middle">{tick}x</text>')
    for index, (step, colour) in enumerate(COLOURS.items()):
        parts.append(f'<text x="{290 + 50 * index}" y="18" fill="{colour}">● {step}</text>')
    parts.append('<text x="420" y="18">○ our quality differs from scikit-learn\'s</text>')
    for index, cell in enumerate(cells):
        y = 44 + 18 * index
        parts.append(f'<text x="278" y="{y + 4}" text-anchor="end">{cell.name}</text>')
        for step, colour in COLOURS.items():
            paint = f'stroke="{colour}" fill="{colour if cell.is_equal else "none"}"'
            parts.append(f'<circle cx="{x(cell.ratios[step])}" cy="{y}" r="4" {paint}/>')
    size = f'viewBox="0 0 730 {bottom + 30}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])


def _means(cells: list[Cell]) -> Iterator[list[str]]:
    svms = [cell for cell in cells if cell.name.startswith("rbf")]
    groups = {
        "All": cells,
        "RBF SVMs": svms,
        "RBF SVMs on 3,000 to 60,000 rows": [cell for cell in svms if 3000 <= cell.rows <= 60_000],
        "Forests": [cell for cell in cells if cell not in svms],
    }
    for title, group in groups.items():
        if not group:
            continue
        row = [title, str(len(group))]
        for step in STEPS:
            ratios = {cell.name: cell.ratios[step] for cell in group}
            worst = min(ratios, key=ratios.__getitem__)
            mean = statistics.geometric_mean(ratios.values())
            row += [f"{mean:.2f}x", f"{ratios[worst]:.2f}x, {worst}"]
        yield row


def sweep_report(races: list[Race]) -> Iterator[str]:
    cells = [_cell(race) for race in races if {HINGEWOOD, race.reference} <= race.results.keys()]
    (WORK_FOLDER / "sweep.svg").write_text(_picture(cells), encoding="utf-8")
    yield table(["Shapes", "Count", "Fit, mean", "Worst", "Predict, mean", "Worst"], _means(cells))
    yield table(
        ["Workload", "Fit ratio", "Predict ratio", "Accuracy or RMSE", "scikit-learn's", "Quality"],
        (
            [
                cell.name,
                *(f"{cell.ratios[step]:.2f}x" for step in STEPS),
                f"{cell.score:.4f}",
                f"{cell.reference_score:.4f}",
                "equal" if cell.is_equal else "**unequal**",
            ]
            for cell in cells
        ),
    )
