"""Times the shim and every command that needs no Hive: commands.py BINARY TOOLS_DIR WORK_DIR."""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

BINARY, TOOLS, WORK = (Path(argument) for argument in sys.argv[1:4])
HERE = Path(__file__).resolve().parent
TRUE = shutil.which("true") or "/bin/true"
SHIM = str(WORK / "links/hive")
Command = list[str]


@dataclass
class Home:
    """A store, with an environment in which the real hive does nothing."""

    env: dict[str, str]

    @staticmethod
    def filled(name: str, jobs: int, runs: int) -> "Home":
        folder = WORK / name
        subprocess.run([TOOLS / "fill", folder, str(jobs), str(runs)], check=True)
        return Home({"PATH": "/usr/bin:/bin", "HOME": str(WORK), "HIVE_ADVISE_HOME": str(folder), "HIVE_ADVISE_REAL_HIVE": TRUE})

    def run(self, *command: str) -> str:
        return subprocess.run(command, env=self.env, check=True, capture_output=True, text=True).stdout

    def advise(self, *args: str) -> str:
        return self.run(str(BINARY), *args)

    def pin(self, call: Command, *values: str) -> str:
        """Gives a read-only call a best, and returns its job."""
        self.run(SHIM, *call)
        job: str = json.loads(self.advise("explain", "--json", "--", "hive", *call))["job"]
        self.advise("pin", job, *values)
        return job

    def milliseconds(self, commands: list[Command], repeats: int) -> list[float]:
        """Returns each command's median time, taking turns so that all meet the same machine."""
        quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in range(3)]
        times: list[list[float]] = [[] for _ in commands]
        for _ in range(repeats):
            for command, taken in zip(commands, times, strict=True):
                start = time.perf_counter()
                _, status = os.waitpid(os.posix_spawn(command[0], command, self.env, file_actions=quiet), 0)
                taken.append(1000 * (time.perf_counter() - start))
                if os.waitstatus_to_exitcode(status) not in ((0, 1) if command[1] in ("lint", "doctor", "status") else (0,)):
                    raise SystemExit(f"failed: {command}")
        return [statistics.median(taken) for taken in times]

    def megabytes(self, command: Command) -> float:
        done = subprocess.run([str(TOOLS / "bare"), *command], env=self.env | {"BARE_MEMORY": "1"},
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=False)
        return int(done.stderr.split()[-1]) / 1024


def row(what: str, figure: str) -> None:
    print(f"| {what} | {figure} |", flush=True)


def sql_file(name: str, size: int, writes: bool = False) -> str:
    """Writes about size bytes of ordinary ETL."""
    statements: list[str] = []
    length = 0
    while length < size:
        n = len(statements)
        columns = ",\n".join(f"       sum(case when f.kind_{c} = 'type {c}' then f.amount_{c} else 0 end) as total_{c}" for c in "abcdefgh")
        target = f"insert overwrite table mart.summary_{n} partition (dt='2031-03-04')\n" if writes else ""
        statements.append(f"-- Step {n}\n{target}select d.region, f.shop_id,\n{columns}\nfrom raw.facts_{n % 50} f\n"
                          "join ref.shops d on d.shop_id = f.shop_id\nwhere f.dt between '2031-02-26' and '2031-03-04'\n"
                          "group by d.region, f.shop_id;\n")
        length += len(statements[-1])
    (WORK / name).parent.mkdir(exist_ok=True)
    (WORK / name).write_text("".join(statements))
    return str(WORK / name)


def time_shim(home: Home) -> None:
    call = ["--hiveconf", "hive.exec.reducers.max=600", "-f", sql_file("job.sql", 2000)]
    job = home.pin(call, "hive.tez.container.size=2048", "tez.runtime.io.sort.mb=256")
    python = [sys.executable, "-S", str(HERE / "python_wrapper.py"), *call]
    ccache = [shutil.which("ccache") or "ccache", TRUE, "--version"]
    tuned, bare, wrapped, passed, cached = home.milliseconds([[SHIM, *call], [str(TOOLS / "bare"), TRUE, *call], python, [SHIM, "--version"], ccache], 300)
    row("tuned call", f"{tuned:.1f} ms, {home.megabytes([SHIM, *call]):.0f} MB")
    row("… against a bare Go program that spawns and waits", f"{tuned / bare:.2f}× its {bare:.1f} ms")
    row("… against a minimal Python wrapper", f"{wrapped / tuned:.1f}× faster than its {wrapped:.1f} ms")
    row("passed-through call, against ccache's", f"{passed / cached:.2f}× ({passed:.1f} ms, {cached:.1f} ms)")
    home.advise("unpin", job)
    home.advise("mode", job, "learn")
    row("call in learn mode", f"{home.milliseconds([[SHIM, *call]], 9)[0]:.0f} ms")


def time_sizes(home: Home) -> None:
    empty = home.milliseconds([[SHIM, "-f", sql_file("empty.sql", 1, writes=True)]], 50)[0]
    for size in (100_000, 1_000_000, 10_000_000):
        call = [SHIM, "-f", sql_file(f"{size}.sql", size, writes=True)]
        taken = home.milliseconds([call], 9)[0]
        row(f"call with {size / 1e6:g} MB of SQL, analysed and stored", f"{taken:.0f} ms, {size / 1000 / (taken - empty):.0f} MB/s, {home.megabytes(call):.0f} MB")
    talker = WORK / "talker"
    talker.write_text("#!/bin/sh\nexec dd if=/dev/zero bs=1000000 count=${MEGABYTES:-0} status=none\n")
    talker.chmod(0o755)
    home = Home(home.env | {"HIVE_ADVISE_REAL_HIVE": str(talker)})
    home.pin(["-e", "select * from large"], "hive.exec.reducers.max=77")  # a wrapper hides the heap, so no size can be pinned
    home.env["MEGABYTES"] = "1000"
    taken = home.milliseconds([["/bin/sh", "-c", f"{SHIM} -e 'select * from large' | cat"]], 3)[0]
    row("1 GB result through a tuned call, into a pipe", f"{1e6 / taken:.0f} MB/s, {home.megabytes([SHIM, '-e', 'select * from large']):.0f} MB")


def time_suggest(home: Home) -> None:
    tuning = Path(home.env["HIVE_ADVISE_HOME"], "tuning.yml")
    tuning.write_text("".join(f"own.p{n}: {{choices: [1, 2, 3, 4, 5, 6, 7, 8], default_value: 4, type: int}}\n" for n in range(40)))
    generator, taken = random.Random(1), []
    for job in range(10):
        weights = {f"own.p{n}": generator.gauss(0, 0.06 if n < 8 else 0.005) for n in range(40)}
        for _ in range(40):
            start = time.perf_counter()
            trial = json.loads(home.advise("suggest", "--json", "--job", f"scheduled-{job}"))
            taken.append(1000 * (time.perf_counter() - start))
            if trial.get("done"):
                break
            effect = sum(weights[key] * (int(value) - 4) for key, value in trial["params"].items())
            home.advise("observe", "--trial", str(trial["trial"]), "--seconds", str(100 * generator.lognormvariate(effect, 0.05)))
    row("`suggest` at 40 parameters", f"{statistics.median(taken):.0f} ms, the slowest of {len(taken)} {max(taken):.0f} ms")
    tuning.unlink()


def time_commands(small: Home, large: Home) -> None:
    for n in range(10_000):
        sql_file(f"lint/{n}.sql", 2000, writes=True)
    commands = ["jobs", "jobs --json", "show JOB", f"explain -- hive -f {WORK}/job.sql", f"sample --dry-run -- hive -f {WORK}/lint/0.sql",
                "mode JOB apply", "plan", "status", "doctor", "export", f"report --output {WORK}/report.html"]
    for command in commands:
        figures = []
        for home in (small, large):
            job = json.loads(home.advise("jobs", "--json"))[0]["job"]
            figures.append(home.milliseconds([[str(BINARY), *command.replace("JOB", job).split()]], 5)[0])
        row(f"`{command.split(' -- ')[0].split(' --output')[0]}`, small store and large", " and ".join(f"{taken:.0f} ms" for taken in figures))
    one, many = small.milliseconds([[str(BINARY), "lint", str(WORK / "lint/0.sql")], [str(BINARY), "lint", str(WORK / "lint")]], 3)
    row("`lint`, 1 file and 10,000 files of 2 kB", f"{one:.0f} ms and {many:.0f} ms")
    row("`size`", f"{small.milliseconds([[str(BINARY), 'size', '--cores', '24', '--memory', '64', '--disks', '12']], 9)[0]:.0f} ms")


def main() -> None:
    (WORK / "links").mkdir()
    os.symlink(BINARY, SHIM)
    small, large = Home.filled("small", 10, 500), Home.filled("large", 10_000, 500_000)
    print("| What | Figure |\n|---|---|")
    time_shim(large)
    time_suggest(large)
    time_commands(small, large)
    time_sizes(large)


main()
