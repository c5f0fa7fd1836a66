"""Scores `sample` on real YARN, against a reference for each job and against Optuna's TPE.

usage: main.py BINARY WORK_DIR [--no-peer] [--repeats N] [JOB...]
"""

import argparse
import os
import sys
from pathlib import Path

import case
import hive
import job
import score


def main() -> None:
    binary, work = (Path(argument).absolute() for argument in sys.argv[1:3])
    jobs = job.load()
    parser = argparse.ArgumentParser(prog="scripts/bench cluster")
    parser.add_argument("--no-peer", action="store_true", help="leave out Optuna")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="fresh timings of each command (default: 3)")
    parser.add_argument("names", nargs="*", metavar="JOB", help=f"of {', '.join(jobs)} (default: all)")
    options = parser.parse_intermixed_args(sys.argv[3:])
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    if unknown := [name for name in options.names if name not in jobs]:
        parser.error(f"no job is named {unknown[0]}; there are {', '.join(jobs)}")

    scores = []
    with hive.started(Path(os.environ.get("HIVE_ADVISE_BENCH_CLUSTER") or work / "cluster").resolve()) as cluster:
        print(score.HEADER, flush=True)
        for name in dict.fromkeys(options.names or jobs):
            scores.append(case.measure(cluster, jobs[name], binary, work / name, options.repeats, not options.no_peer))
            print(scores[-1].row(), flush=True)
    print(f"\n{score.summary(scores)}")


if __name__ == "__main__":
    main()
