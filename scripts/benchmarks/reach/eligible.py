"""Counts the jobs of some repositories that `explain` calls eligible, and the reasons for the rest.

usage: eligible.py BINARY LAB WORK_DIR REPOSITORY...
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import extract


@dataclass
class Verdict:
    repository: str
    heavy: int
    reason: str  # "" if it is eligible


def heavy_counts(lab: Path, scripts: list[Path]) -> list[int]:
    java = [str(lab / "jdk/bin/java"), f"@{lab}/libexec/jvm.options", "-cp", (lab / "lib/hive.classpath").read_text().strip()]
    printed = subprocess.run([*java, Path(__file__).with_name("Heavy.java"), *scripts], check=True, capture_output=True, text=True)
    return [int(line) for line in printed.stdout.split()]


def obstacle(binary: str, env: dict[str, str], job: extract.Job, script: Path) -> str:
    args: dict[str, list[str | bytes]] = {"-f": ["-f", str(script)], "-e": ["-e", script.read_bytes()], "stdin": []}
    with script.open() as stdin:
        reply = json.loads(subprocess.check_output([binary, "explain", "--json", "--", "hive", *args[job.form]], stdin=stdin, env=env))
    return "" if reply["eligible"] else str(reply.get("eligible_reason") or reply["reason"])


def kind(reason: str) -> str:
    """Returns a reason without its step, tables and remedy."""
    reason = re.sub(r"^.*\(\S+:\d+\)|the step at \S+", "the step", reason).partition(";")[0]
    return re.sub(r"(?<=temporary table) \S+|\w+\.\w+", "", reason).strip()


def share(verdicts: list[Verdict]) -> str:
    eligible = sum(not verdict.reason for verdict in verdicts)
    return f"{eligible} of {len(verdicts)} ({eligible / len(verdicts):.0%})" if verdicts else "none"


def main() -> None:
    binary, lab, work = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    found = [(repository.name, job) for repository in map(Path, sys.argv[4:]) for job in extract.jobs(repository)]
    scripts = [work / f"{n}.sql" for n in range(len(found))]
    for script, (_, job) in zip(scripts, found, strict=True):
        script.write_bytes(job.text.encode("latin-1"))
    env = {"PATH": os.environ["PATH"], "HIVE_ADVISE_HOME": str(work / "home"), "HIVE_ADVISE_REAL_HIVE": str(lab / "bin/hive")}
    verdicts = []
    for (name, job), script, heavy in zip(found, scripts, heavy_counts(lab, scripts), strict=True):
        if heavy > 0:
            verdicts.append(Verdict(name, heavy, obstacle(binary, env, job, script)))
            print(job.source, script.name, job.form, heavy, verdicts[-1].reason or "eligible", sep="\t", file=sys.stderr)

    print("| Repository | Eligible | With several heavy statements |\n|---|---|---|")
    for name in [*dict.fromkeys(verdict.repository for verdict in verdicts), "all"]:
        own = [verdict for verdict in verdicts if name in (verdict.repository, "all")]
        print(f"| {name} | {share(own)} | {share([verdict for verdict in own if verdict.heavy > 1])} |")
    print("\n| Left | Because |\n|---|---|")
    for reason, count in Counter(kind(verdict.reason) for verdict in verdicts if verdict.reason).most_common():
        print(f"| {count} | {reason} |")


if __name__ == "__main__":
    main()
