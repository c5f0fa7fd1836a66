"""Takes one job through recording, sampling, the peer's search and fresh timings."""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

import peer
import yarn
from hive import Cluster, Cost
from job import Job
from score import Score

PEER_BUDGET = 2  # times what sample took


def most_keys(best: dict[str, Any] | None) -> int:
    """Returns the most keys that a best changes in one step, those for the whole job included."""
    if not best:
        return 0
    shared = best.get("params") or {}
    return max([len(shared), *(len(shared | step["params"]) for step in best.get("steps") or [])])


def time_in_turns(cluster: Cluster, job: Job, arms: dict[str, list[str]], repeats: int) -> dict[str, Cost]:
    """Returns each command's medians. Turns spread the machine's drift over all of them."""
    costs: dict[str, list[Cost]] = {name: [] for name in arms}
    expected = None
    for _ in range(repeats):
        for name, command in arms.items():
            run = cluster.must(command)
            rows = [sorted(lines) for lines in (run.stdout.splitlines(), *map(cluster.take, job.writes))]
            expected = expected or rows
            if rows != expected:
                raise SystemExit(f"bench: {job.name}: the {name} gave other rows than the original's first run")
            costs[name].append(run.cost)
    return {
        name: Cost(statistics.median(cost.seconds for cost in runs), statistics.median(cost.memory for cost in runs))
        for name, runs in costs.items()
    }


def measure(cluster: Cluster, job: Job, binary: Path, home: Path, repeats: int, with_peer: bool) -> Score:
    home.mkdir(mode=0o700)  # a store for each job, so that none learns from another
    config = home / "config.yml"
    config.write_text(f"resource_managers: [{yarn.ADDRESS}]\n")
    config.chmod(0o600)  # it is not trusted if a group can write to it
    advise = ["env", f"HIVE_ADVISE_HOME={home}", str(binary)]
    shim = [*advise, "run", "--", *job.original()]

    cluster.must(shim)
    sample = cluster.must([*advise, "sample", "--", *job.original()])
    print(sample.stderr + sample.stdout, end="", file=sys.stderr)
    name = json.loads(cluster.must([*advise, "explain", "--json", "--", *job.original()]).stdout)["job"]
    best = json.loads(cluster.must([*advise, "show", "--json", name]).stdout)["best"]
    winner = peer.search(cluster, job, PEER_BUDGET * sample.cost.seconds, home / "trial.sql") if with_peer else {}
    print(f"{job.name}: sample chose {best}" + (f"; the peer chose {winner}" if with_peer else ""), file=sys.stderr)

    # An arm that changes nothing is the original, and timing it again would only add noise.
    changed = {arm: job.changed(values, home / f"{arm}.sql") for arm, values in (("reference", job.reference), ("peer", winner)) if values}
    costs = time_in_turns(cluster, job, {"original": job.original(), "shim": shim} | changed, repeats)
    original = costs["original"]
    theirs = costs.get("peer", original) if with_peer else None
    return Score(job.name, original, costs["shim"], costs.get("reference", original), theirs, sample.cost.seconds, most_keys(best))
