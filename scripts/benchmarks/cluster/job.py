"""The jobs, and the command that runs one with other values."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[3]
FOLDER = ROOT / "scripts/benchmarks/jobs"
SERVER = "jdbc:hive2://127.0.0.1:10000/default"
SET = re.compile(r"^SET ([^=]+)=(.*);$", re.MULTILINE)
HEAP_SHARE = 0.8
HEAPS = {
    "hive.tez.container.size": "hive.tez.java.opts",
    "tez.am.resource.memory.mb": "tez.am.launch.cmd-opts",
    "mapreduce.map.memory.mb": "mapreduce.map.java.opts",
    "mapreduce.reduce.memory.mb": "mapreduce.reduce.java.opts",
    "yarn.app.mapreduce.am.resource.mb": "yarn.app.mapreduce.am.command-opts",
}
# Hive, Tez and Hadoop derive every other heap from its container.
FIXED_HEAPS = {"yarn.app.mapreduce.am.command-opts": "-Xmx1024m"}

Values = dict[str, str]


def spell(value: object) -> str:
    """Returns a YAML value as Hive takes it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass
class Job:
    name: str
    client: str
    engine: str
    reference: Values
    given: Values = field(default_factory=dict)
    writes: list[str] = field(default_factory=list)

    @property
    def script(self) -> Path:
        return FOLDER / f"{self.name}.sql"

    @property
    def settings(self) -> Values:
        return self.given | dict(SET.findall(self.script.read_text()))

    def session(self, given: Values) -> list[str]:
        """Returns the command up to its SQL."""
        client = ["beeline", "-u", SERVER, "--outputformat=tsv2"] if self.client == "beeline" else ["hive"]
        return client + [word for pair in given.items() for word in ("--hiveconf", "=".join(pair))]

    def original(self) -> list[str]:
        return [*self.session(self.given), "-f", str(self.script)]

    def changed(self, values: Values, copy: Path) -> list[str]:
        """Returns a command in which the values win, over the script's SETs too, by way of a copy of it."""
        values = values | self.heaps(values)
        copy.write_text(SET.sub(lambda line: f"SET {line[1]}={values.get(line[1], line[2])};", self.script.read_text()))
        return [*self.session(self.given | values), "-f", str(copy)]

    def heaps(self, values: Values) -> Values:
        """Returns the JVM options whose -Xmx would otherwise stay behind when its container moves."""
        options = FIXED_HEAPS | self.settings
        return {
            key: re.sub(r"-Xmx\w+", f"-Xmx{int(HEAP_SHARE * int(values[container]))}m", options[key])
            for container, key in HEAPS.items()
            if container in values and key in options
        }


def load() -> dict[str, Job]:
    jobs = {}
    for name, entry in yaml.safe_load((FOLDER / "jobs.yml").read_text()).items():
        for part in ("given", "reference"):
            entry[part] = {key: spell(value) for key, value in entry.get(part, {}).items()}
        jobs[name] = Job(name, **entry)
    return jobs
