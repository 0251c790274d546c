"""Runs contenders in turn, takes medians and keeps them in a JSON file."""

import json
import statistics
import subprocess
import sys
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from bench.contenders import Contender, interpreter, variables
from bench.workloads import Problem

SLOW_PEER_SECONDS = 30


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
    fit_megabytes: float | None = None  # The peak's rise during the fit.
    objective: float | None = None
    gap: float | None = None
    dual_objective: float | None = None
    fingerprint: str | None = None

    @property
    def score(self) -> float:
        """A classifier's accuracy, or a regressor's root mean squared error."""
        return next(value for value in [self.accuracy, self.rmse] if value is not None)


@dataclass(frozen=True)
class Runner:
    results_file: Path
    chosen: list[str]  # Contenders that run. The results of the others come from the file.
    threads: int
    repeats: int
    our_params: dict[str, Any]
    peers_python: Path | None

    def params(self, problem: Problem, contender: Contender) -> dict[str, Any]:
        return problem.workload.params | ({} if contender.is_peer else self.our_params)

    def race(self, problem: Problem, entries: list[Entry]) -> dict[Entry, Result]:
        runs: dict[Entry, list[dict[str, Any]]] = {
            entry: [] for entry in entries if entry.contender.name in self.chosen
        }
        # Round by round, so that a drift in the machine's speed touches everyone alike.
        for _ in range(self.repeats):
            for entry, done in runs.items():
                slow = done and done[0]["fit"] + done[0]["predict"] > SLOW_PEER_SECONDS
                if not (slow and entry.contender.is_peer):
                    done.append(self._run(problem, entry, inspect=not done))
                    self._keep(self._key(problem, entry), _summarise(done))
        kept = self._kept()
        keys = {entry: self._key(problem, entry) for entry in entries}
        return {entry: Result(**kept[key]) for entry, key in keys.items() if key in kept}

    def _run(self, problem: Problem, entry: Entry, inspect: bool) -> dict[str, Any]:
        contender = entry.contender
        job = {
            "package": contender.package,
            "distribution": contender.distribution,
            "estimator": problem.workload.estimator,
            "params": self.params(problem, contender),
            "threads": entry.threads,
            "arrays": str(problem.arrays),
            "files": [str(file) for file in problem.files],
            "inspect": inspect,
        }
        python = (self.peers_python if contender.is_peer else None) or interpreter(contender)
        process = subprocess.run(
            [python, "-m", contender.timer, json.dumps(job)],
            env=variables(entry.threads),
            stdout=subprocess.PIPE,
            text=True,
        )
        title = f"{problem.workload.name}, {contender.name}, threads={entry.threads}"
        if process.returncode != 0:
            raise SystemExit(f"{title}: failed. Earlier results are kept in {self.results_file}.")
        run: dict[str, Any] = json.loads(process.stdout.splitlines()[-1])
        print(f"{title}: fit {run['fit']:.3f} s, predict {run['predict']:.3f} s", file=sys.stderr)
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
    summary = runs[0] | {"megabytes": max(run["megabytes"] for run in runs)}
    for step in ["fit", "predict"]:
        summary[step] = statistics.median(run[step] for run in runs)
    return Result(**summary, runs=len(runs), day=date.today().isoformat())
