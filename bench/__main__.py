"""The benchmark's command line."""

import argparse
import json
import os
import platform
import re
from pathlib import Path
from typing import Any

from bench.contenders import CONTENDERS, WORK_FOLDER
from bench.runner import Runner
from bench.suites import SUITES
from bench.workloads import prepare

WORKLOADS = {workload.name: workload for suite in SUITES.values() for workload in suite.workloads}


def setting(text: str) -> tuple[str, Any]:
    name, value = text.split("=")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    datasets = dict.fromkeys(workload.dataset for workload in WORKLOADS.values())
    sources = (
        f"  {', '.join(dataset.files)}\n    {dataset.source}"
        for dataset in datasets
        if dataset.files
    )
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Times Hingewood beside its peers and prints a Markdown report.",
        epilog="the files of the data folder:\n" + "\n".join(sources),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("data", type=Path, help="the data folder")
    for flag, names in [
        ("--suites", list(SUITES)),
        ("--workloads", list(WORKLOADS)),
        ("--contenders", [contender.name for contender in CONTENDERS]),
    ]:
        add(flag, nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    add("--ours", action="store_true", help="run no peer; compare with their kept results")
    add("--results", type=Path, default=WORK_FOLDER / "results.json", help="where results are kept")
    add("--threads", type=count, default=len(os.sched_getaffinity(0)), help="default: all cores")
    add("--repeats", type=count, default=3, help="runs behind each median (default: 3)")
    add("--spare-outrun", action="store_true", help="run a peer once if over twice as slow")
    add("--time-limit", type=count, metavar="SECONDS", help="stop a peer's fit after this long")
    add("--rows", type=count, help="cut the arrays to this many rows, for a quick trial")
    add("--set", nargs="+", type=setting, default=[], metavar="NAME=VALUE", help="for ours only")
    add("--peers-python", type=Path, help="an interpreter that already has the peers")
    add("--dump", action="store_true", help="only write the workloads' arrays as .npy files")
    arguments = parser.parse_args()
    if arguments.rows and "command" in arguments.suites and "fashion-whole" in arguments.workloads:
        parser.error("the command suite reads whole files; with --rows, add --suites svc threads")
    return arguments


def processor() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return names[0] if names else platform.machine()


def main() -> None:
    arguments = parse_arguments()
    skipped = [contender.name for contender in CONTENDERS if arguments.ours and contender.is_peer]
    runner = Runner(
        data=arguments.data,
        results_file=arguments.results,
        chosen=[name for name in arguments.contenders if name not in skipped],
        threads=arguments.threads,
        repeats=arguments.repeats,
        our_params=dict(arguments.set),
        peers_python=arguments.peers_python,
        spare_outrun=arguments.spare_outrun,
        time_limit=arguments.time_limit,
    )
    suites = [SUITES[name] for name in arguments.suites]
    wanted = {workload.name for suite in suites for workload in suite.workloads}
    # All first, so that a missing file stops the run before its long part.
    problems = {
        name: prepare(workload, arguments.data, WORK_FOLDER / "arrays" / name, arguments.rows)
        for name, workload in WORKLOADS.items()
        if name in wanted and name in arguments.workloads
    }
    if not problems and all(suite.workloads for suite in suites):
        raise SystemExit("None of the chosen workloads is in the chosen suites.")
    if arguments.dump:
        for problem in problems.values():
            print(problem.arrays, problem.shape, problem.workload.params)
        return

    print(
        f"# Benchmarks\n\n{processor()}, {runner.threads} threads, float32 unless named.", end=" "
    )
    print("A ratio is the fastest peer's time over ours.")
    if runner.our_params:
        print(f"Ours alone also has {runner.our_params}.")
    for suite in suites:
        chosen = [problems[each.name] for each in suite.workloads if each.name in problems]
        if chosen or (not suite.workloads and arguments.workloads == list(WORKLOADS)):
            print(f"\n## {suite.title}", *suite.run(runner, chosen), sep="\n\n", flush=True)
    if problems:
        print("\n## Data\n")
    for name, problem in problems.items():
        params = ", ".join(f"{key} = {value}" for key, value in problem.workload.params.items())
        print(f"- **{name}** ({params}). {problem.workload.dataset.source}")


if __name__ == "__main__":
    main()
