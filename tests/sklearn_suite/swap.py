"""A pytest plugin that runs scikit-learn's own tests with our classes in place of its own.

Only tests that make or fit one of ours count. The run fails if under 90% of those pass, if one that
fails is not in known.txt, or if a line there is no longer needed.
"""

from collections import Counter
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path

import pytest

import hingewood
from hingewood._estimator.base import Estimator

LINES = (Path(__file__).parent / "known.txt").read_text().splitlines()
KNOWN = [tuple(map(str.strip, line.split("|"))) for line in LINES if line and line[0] != "#"]
DIFFERENCES = (Path(__file__).parents[2] / "docs/differences.md").read_text()
calls = Counter()
outcomes = {}


def counted(method):
    def call(*arguments, **keywords):
        calls["all"] += 1
        return method(*arguments, **keywords)

    return call


def has_reason(kind, words):
    return kind in ("private", "wording") or (kind == "difference" and words in DIFFERENCES)


def pytest_configure():
    for package in ("svm", "tree", "ensemble"):
        ours = getattr(hingewood, package)
        for name in ours.__all__:
            setattr(import_module(f"sklearn.{package}"), name, getattr(ours, name))
    Estimator._keep_params = counted(Estimator._keep_params)
    Estimator._fit = counted(Estimator._fit)


def pytest_runtest_setup():
    calls.clear()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed or (report.when == "call" and report.passed and calls["all"]):
        outcomes[f"{item.path.stem}::{item.name}"] = report.passed
    return report


def pytest_sessionfinish(session, exitstatus):
    failed = [name for name, passed in outcomes.items() if not passed]
    matches = {
        name: next((line for line in KNOWN if fnmatchcase(name, line[0] + "*")), None)
        for name in failed
    }
    faults = [f"not listed: {name}" for name, line in matches.items() if line is None]
    faults += [
        f"passes, or has no reason: {line[0]}"
        for line in KNOWN
        if line not in matches.values() or not has_reason(*line[1:])
    ]
    share = 1 - len(failed) / max(len(outcomes), 1)
    reasons = Counter(line[1] for line in matches.values() if line is not None)
    print(f"\n{len(outcomes) - len(failed)} of {len(outcomes)} pass ({share:.1%}); {dict(reasons)}")
    print(*faults, sep="\n")
    if exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        session.exitstatus = int(bool(faults) or share < 0.9 or not outcomes)
