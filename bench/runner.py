"""Runs contenders in turn, takes medians and keeps them in a JSON file."""

import json
import signal
import statistics
import subprocess
import sys
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from bench.contenders import SKLEARN, Contender, interpreter, variables
from bench.workloads import Problem

SLOW_PEER_SECONDS = 30
OUTRUN_FACTOR = 2


class Entry(NamedTuple):
    contender: Contender
    threads: int


@dataclass(frozen=True)
class Result:
    fit: float
    predict: float
    megabytes: float
    version: str
    runs: int
    day: str
    accuracy: float | None = None
    rmse: float | None = None
    auroc: float | None = None
    fit_megabytes: float | None = None  # The peak's rise during the fit.
    objective: float | None = None
    gap: float | None = None
    dual_objective: float | None = None
    fingerprint: str | None = None
    saved_megabytes: float | None = None
    mean_scores: list[float] | None = None  # Of each point of a grid.
    coverage: float | None = None
    width: float | None = None  # Of intervals, or of sets in labels.
    pinball: float | None = None
    timed_out: bool = False  # Then `fit` is the time limit, and nothing else was measured.

    @property
    def score(self) -> float:
        """A classifier's accuracy, or a regressor's root mean squared error."""
        return next(value for value in [self.accuracy, self.rmse] if value is not None)


@dataclass(frozen=True)
class Runner:
    data: Path
    results_file: Path
    chosen: list[str]  # Contenders that run. The results of the others come from the file.
    threads: int
    repeats: int
    our_params: dict[str, Any]
    peers_python: Path | None
    spare_outrun: bool = False  # A peer that is far behind another runs only once.
    time_limit: int | None = None  # Seconds for a peer's fit.

    def params(self, problem: Problem, contender: Contender) -> dict[str, Any]:
        return problem.workload.params | ({} if contender.is_peer else self.our_params)

    def race(self, problem: Problem, entries: list[Entry]) -> dict[Entry, Result]:
        runs: dict[Entry, list[dict[str, Any]]] = {
            entry: [] for entry in entries if entry.contender.name in self.chosen
        }
        # Round by round, so that a drift in the machine's speed touches everyone alike.
        for _ in range(self.repeats):
            for entry, done in runs.items():
                peers = [each[0] for who, each in runs.items() if each and who.contender.is_peer]
                if not (done and entry.contender.is_peer and self._one_is_enough(done[0], peers)):
                    done.append(self._run(problem, entry, inspect=not done))
                    self._keep(self._key(problem, entry), _summarise(done))
        kept = self._kept()
        keys = {entry: self._key(problem, entry) for entry in entries}
        return {entry: Result(**kept[key]) for entry, key in keys.items() if key in kept}

    def _one_is_enough(self, run: dict[str, Any], peers: list[dict[str, Any]]) -> bool:
        if run.get("timed_out") or run["fit"] + run["predict"] > SLOW_PEER_SECONDS:
            return True
        finished = [peer for peer in peers if not peer.get("timed_out")]
        return self.spare_outrun and all(
            run[step] > OUTRUN_FACTOR * min(peer[step] for peer in finished)
            for step in ["fit", "predict"]
        )

    def _run(self, problem: Problem, entry: Entry, inspect: bool) -> dict[str, Any]:
        contender = entry.contender
        # scikit-learn always finishes, because the others' quality is judged by it.
        limit = self.time_limit if contender.is_peer and contender.name != SKLEARN.name else None
        job = {
            "package": contender.package,
            "distribution": contender.distribution,
            "estimator": problem.workload.estimator,
            "params": self.params(problem, contender),
            "own_defaults": contender.own_defaults,
            "threads": entry.threads,
            "arrays": str(problem.arrays),
            "files": [str(file) for file in problem.files],
            "inspect": inspect,
            "row_by_row": problem.workload.row_by_row,
            "explains": problem.workload.explains,
            "as_frame": problem.workload.as_frame,
            "probabilities": problem.workload.probabilities,
            "time_limit": limit,
        }
        python = (self.peers_python if contender.is_peer else None) or interpreter(contender)
        process = subprocess.run(
            [python, "-m", contender.timer, json.dumps(job)],
            env=variables(entry.threads),
            stdout=subprocess.PIPE,
            text=True,
        )
        title = f"{problem.workload.name}, {contender.name}, threads={entry.threads}"
        if process.returncode == -signal.SIGALRM:
            print(f"{title}: over {limit} s", file=sys.stderr)
            return {"fit": limit, "predict": 0, "megabytes": 0, "version": "", "timed_out": True}
        if process.returncode != 0:
            raise SystemExit(f"{title}: failed. Earlier results are kept in {self.results_file}.")
        run: dict[str, Any] = json.loads(process.stdout.splitlines()[-1])
        print(f"{title}: fit {run['fit']:.3f} s, predict {run['predict']:.3g} s", file=sys.stderr)
        return run

    def _key(self, problem: Problem, entry: Entry) -> str:
        key = f"{problem.workload.name} {problem.digest} {entry.contender.name} {entry.threads}"
        changed = self.our_params and not entry.contender.is_peer
        return f"{key} {self.our_params}" if changed else key

    def _kept(self) -> dict[str, Any]:
        return json.loads(self.results_file.read_text()) if self.results_file.exists() else {}

    def _keep(self, key: str, result: Result) -> None:
        self.results_file.parent.mkdir(parents=True, exist_ok=True)
        draft = self.results_file.with_suffix(".draft")
        draft.write_text(json.dumps(self._kept() | {key: asdict(result)}, indent=2) + "\n")
        draft.replace(self.results_file)


def _summarise(runs: list[dict[str, Any]]) -> Result:
    runs = [run for run in runs if not run.get("timed_out")] or runs
    summary = runs[0] | {"megabytes": max(run["megabytes"] for run in runs)}
    for step in ["fit", "predict"]:
        summary[step] = statistics.median(run[step] for run in runs)
    return Result(**summary, runs=len(runs), day=date.today().isoformat())
