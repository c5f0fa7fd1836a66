"""The peer: Optuna's TPE, minimising time × memory."""

import math
import sys
from pathlib import Path

import optuna
from hive import Cluster
from job import Job, Values
from space import can_run, space

PATIENCE = 2  # a trial is stopped at this multiple of the original's time
RANDOM_TRIALS = 3  # Optuna's ten would use up the budget before TPE began


def search(cluster: Cluster, job: Job, budget: float, copy: Path) -> Values:
    """Returns what the best trial changed. Only runs use the budget's seconds, and the last may go past it."""
    keys = space(cluster, job)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=1, n_startup_trials=RANDOM_TRIALS))
    study.enqueue_trial({name: key.choices.index(key.original) for name, key in keys.items()})
    limit = None
    while budget > 0:
        trial = study.ask()
        values = {name: key.choices[trial.suggest_int(name, 0, len(key.choices) - 1)] for name, key in keys.items()}
        change = {name: value for name, value in values.items() if value != keys[name].original}
        trial.set_user_attr("change", change)
        if change and not can_run(values):
            study.tell(trial, math.inf)
            continue
        command = job.changed(change, copy)
        run = cluster.run(command, limit) if limit else cluster.must(command)
        limit = limit or PATIENCE * run.cost.seconds
        budget -= run.cost.seconds
        study.tell(trial, run.cost.product if run.ok else math.inf)
        print(f"{job.name}: the peer's trial {'ran' if run.ok else 'failed or was stopped'}, {max(budget, 0):.0f} s left", file=sys.stderr)
    return dict(study.best_trial.user_attrs["change"])
