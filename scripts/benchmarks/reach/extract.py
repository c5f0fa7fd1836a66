"""Finds the jobs in a repository: its SQL files, and the SQL that its shell scripts hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HEREDOC = re.compile(r"<<-?\s*['\"]?(\w+)['\"]?[^\n]*\n(.*?)\n\s*\1\b", re.DOTALL)
# A string may be interrupted by a variable, as in "from "$db".t".
STRING = re.compile(r'(?:=|-e\s+|echo\s+)"((?:[^"\\]|\\.|"\$\{?\w+\}?")*)"', re.DOTALL)
QUERY = re.compile(r"\bselect\b.*\bfrom\b|\bfrom\b.*\bselect\b", re.DOTALL | re.IGNORECASE)
ASSIGNMENT = re.compile(r"""^\s*(?:export )?(\w+)=["']?([\w./:-]+)["']?\s*$""", re.MULTILINE)
HIVE_VARIABLE = re.compile(r"\$\{(?:\w+:)?([\w.]+)\}")
SHELL_VARIABLE = re.compile(r'"\$\{?(\w+)\}?"|\$\{(?:\w+:)?([\w.]+)\}|\$(\w+)')
GUESSES = [
    (r"table|tbl|db|database|schema", "{}"),
    (r"jar|dir|path|location|file|folder", "/data/{}"),
    (r"year", "2031"),
    (r"month|hour|^day$|num|count|limit|size|threshold|days|factor", "3"),
    (r"date|day|dt|time|start|end", "20310304"),
]


@dataclass(frozen=True)
class Job:
    source: Path
    form: str  # -f, -e or stdin
    text: str


def guess(name: str) -> str:
    """Returns a likely value for a variable that the file does not set."""
    name = name.lower().replace(".", "_")
    return next((value for pattern, value in GUESSES if re.search(pattern, name)), "v_{}").format(name)


def filled(text: str, variable: re.Pattern[str], known: dict[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        name = next(group for group in match.groups() if group)
        return known.get(name) or guess(name)

    return variable.sub(value, text)


def in_shell(path: Path, script: str) -> Iterator[Job]:
    known = dict(ASSIGNMENT.findall(script))
    found = [("stdin", body) for _, body in HEREDOC.findall(script)]
    found += [("-e", body) for body in STRING.findall(HEREDOC.sub("", script))]
    for form, body in found:
        if QUERY.search(body) and re.search(r"hive|beeline", script, re.IGNORECASE) and "CONDITIONS" not in body:  # the last is Sqoop's
            yield Job(path, form, re.sub(r'\\([\\"`$])', r"\1", filled(body, SHELL_VARIABLE, known)) + "\n")


def jobs(repository: Path) -> list[Job]:
    """Returns each distinct text once. Files are read as Latin-1, which keeps every byte."""
    found: dict[str, Job] = {}
    for path in sorted(filter(Path.is_file, repository.rglob("*"))):
        if path.suffix in {".sql", ".hql", ".q", ".hive"}:
            text = filled(path.read_bytes().decode("latin-1"), HIVE_VARIABLE, {})
            found.setdefault(text, Job(path, "-f", text))
        elif path.suffix in {".sh", ".ksh"}:
            for job in in_shell(path, path.read_bytes().decode("latin-1")):
                found.setdefault(job.text, job)
    return list(found.values())
