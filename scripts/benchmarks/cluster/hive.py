"""Starts the cluster with its data, and measures commands on it."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from job import ROOT, SERVER
from yarn import Yarn

DATA = Path(__file__).with_name("data.sql")


@dataclass
class Cost:
    seconds: float
    memory: float  # GB × seconds, as YARN allocated them

    @property
    def product(self) -> float:
        return self.seconds * self.memory


@dataclass
class Run:
    cost: Cost
    ok: bool
    stdout: str
    stderr: str


class Cluster:
    def __init__(self, folder: Path) -> None:
        self.folder, self.inside = folder, folder / "bin/inside"
        self.yarn = Yarn(self.inside)
        # The caller's settings for Hive or for hive-advise would change what is measured.
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("HIVE_", "HADOOP_"))}
        self.env["PATH"] = f"{folder / 'bin'}:{os.environ['PATH']}"

    def run(self, command: list[str], limit: float | None = None) -> Run:
        """Runs a command with the cluster to itself, so that every new application is its own."""
        before = self.yarn.settle()
        start = time.perf_counter()
        with subprocess.Popen([self.inside, *command], env=self.env, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as client:
            try:
                stdout, stderr = client.communicate(timeout=limit)
            except subprocess.TimeoutExpired:
                client.terminate()  # a killed client would keep its locks
                self.yarn.settle(kill=True)
                stdout, stderr = client.communicate()
        seconds, ok = time.perf_counter() - start, client.returncode == 0
        memory = sum(used for name, used in self.yarn.settle(kill=not ok).items() if name not in before)
        return Run(Cost(seconds, memory), ok, stdout, stderr)

    def must(self, command: list[str]) -> Run:
        run = self.run(command)
        if not run.ok:
            raise SystemExit(f"{run.stderr[-4000:]}{run.stdout[-1000:]}\nbench: failed: {' '.join(command)}")
        return run

    def take(self, table: str) -> list[str]:
        """Returns a table's rows and empties it, so that a run which writes nothing cannot pass on these."""
        sql = f"SELECT * FROM {table}; TRUNCATE TABLE {table}"
        return self.must(["beeline", "-u", SERVER, "--outputformat=tsv2", "-e", sql]).stdout.splitlines()

    def load(self) -> None:
        loaded = self.folder / "loaded.sql"
        if not loaded.exists() or loaded.read_text() != DATA.read_text():
            loaded.unlink(missing_ok=True)
            self.must(["hive", "-f", str(DATA)])
            loaded.write_text(DATA.read_text())


@contextmanager
def started(folder: Path) -> Iterator[Cluster]:
    if subprocess.run([ROOT / "scripts/cluster/start", "--owner", str(os.getpid()), folder], check=False).returncode:
        raise SystemExit(1)  # start has said why
    try:
        cluster = Cluster(folder)
        cluster.load()
        yield cluster
    finally:
        subprocess.run([ROOT / "scripts/cluster/stop", folder], check=True)
