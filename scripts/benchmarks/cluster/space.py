"""What the peer may try: the keys and choices of the built-in tuning.yml."""

import re
from dataclasses import dataclass

import yaml
from hive import Cluster
from job import HEAP_SHARE, HEAPS, ROOT, Job, Values, spell

LARGEST_CONTAINER = 8192
MAPREDUCE_ONLY = ("mapreduce.", "yarn.app.mapreduce.", "hive.exec.counters.pull.interval", "hive.optimize.skewjoin", "hive.mapjoin.smalltable.")
# Where the cluster's value is not tuning.yml's default_value.
DEFAULTS = {
    "hive.tez.container.size": "1024",
    "tez.am.resource.memory.mb": "1536",
    "mapreduce.map.memory.mb": "1024",
    "mapreduce.reduce.memory.mb": "1024",
    "yarn.app.mapreduce.am.resource.mb": "1536",
    "hive.map.aggr.hash.min.reduction": "0.99",
}


@dataclass
class Key:
    choices: list[str]  # in order, so that TPE can tell near from far
    original: str


def acts_on(engine: str, key: str) -> bool:
    return not key.startswith(MAPREDUCE_ONLY) if engine == "tez" else "tez" not in key


def refused(cluster: Cluster, job: Job, values: Values) -> set[str]:
    """Returns the keys that HiveServer2's whitelist keeps from every tuner."""
    if job.client != "beeline":
        return set()
    probe = cluster.run([*job.session({}), "--force=true", *(word for pair in values.items() for word in ("-e", f"SET {'='.join(pair)}"))])
    return set(re.findall(r"Cannot modify (\S+) at runtime", probe.stderr))


def space(cluster: Cluster, job: Job) -> dict[str, Key]:
    safe, heading, _ = (ROOT / "tuning.yml").read_text().partition("\n# Risky class")
    if not heading:
        raise SystemExit("bench: tuning.yml has no '# Risky class' heading, so the peer's keys cannot be told")
    keys = {}
    for name, entry in yaml.safe_load(safe).items():
        if acts_on(job.engine, name):
            original = (DEFAULTS | job.settings).get(name, spell(entry["default_value"]))
            choices = {yaml.safe_load(original), *(choice for choice in entry["choices"] if name not in HEAPS or choice <= LARGEST_CONTAINER)}
            keys[name] = Key([spell(choice) for choice in sorted(choices)], original)
    barred = refused(cluster, job, {name: key.original for name, key in keys.items()})
    return {name: key for name, key in keys.items() if name not in barred}


def can_run(values: Values) -> bool:
    """Reports whether buffers fit their heaps and sizes are in order, which hive-advise too knows without a run."""

    def below(smaller: str, larger: str, scale: float) -> bool:
        return smaller not in values or larger not in values or int(values[smaller]) <= scale * int(values[larger])

    return below("tez.grouping.min-size", "tez.grouping.max-size", 1) and all(
        below("hive.auto.convert.join.noconditionaltask.size", container, HEAP_SHARE * 2**20 * 2 / 3)
        and all(below(buffer, container, HEAP_SHARE) for buffer in buffers)
        for container, buffers in {
            "hive.tez.container.size": ["tez.runtime.io.sort.mb", "tez.runtime.unordered.output.buffer.size-mb"],
            "mapreduce.map.memory.mb": ["mapreduce.task.io.sort.mb"],
        }.items()
    )
