"""A job's figures, and the table and summary made from them."""

import math
import statistics
from dataclasses import dataclass

from hive import Cost

LEAST_GAIN = 0.15  # a share of less would be mostly noise
COLUMNS = ["Job", "Original", "Shim", "Reference", "Peer", "`sample`, in runs", "Share: time", "Share: memory", "Keys", "Peer ÷ shim"]
HEADER = f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|"


def share(original: float, ours: float, reference: float) -> float | None:
    """Returns how much of the reference's gain is ours, on a log scale."""
    if reference > (1 - LEAST_GAIN) * original:
        return None
    return math.log(original / ours) / math.log(original / reference)


def figure(value: float | None) -> str:
    return "none" if value is None else f"{value:.2f}"


@dataclass
class Score:
    job: str
    original: Cost
    shim: Cost
    reference: Cost
    peer: Cost | None
    sample_seconds: float
    keys: int

    @property
    def runs(self) -> float:
        return self.sample_seconds / self.original.seconds

    @property
    def time_share(self) -> float | None:
        return share(self.original.seconds, self.shim.seconds, self.reference.seconds)

    @property
    def memory_share(self) -> float | None:
        return share(self.original.memory, self.shim.memory, self.reference.memory)

    @property
    def peer_ratio(self) -> float | None:
        return self.peer.product / self.shim.product if self.peer else None

    def row(self) -> str:
        costs = [f"{cost.seconds:.1f} s, {cost.memory:.0f} GB×s" if cost else "none" for cost in (self.original, self.shim, self.reference, self.peer)]
        cells = [self.job, *costs, f"{self.runs:.1f}", figure(self.time_share), figure(self.memory_share), str(self.keys), figure(self.peer_ratio)]
        return f"| {' | '.join(cells)} |"


def spread(shares: list[float | None]) -> str:
    known = [value for value in shares if value is not None]
    return f"median {statistics.median(known):.2f}, worst {min(known):.2f}" if known else "none"


def summary(scores: list[Score]) -> str:
    runs = [score.runs for score in scores]
    ratios = [score.peer_ratio for score in scores if score.peer_ratio is not None]
    rows = {
        "`sample`'s time, in runs of the original": f"median {statistics.median(runs):.1f}, worst {max(runs):.1f}",
        "Share of the reference's gain in time": spread([score.time_share for score in scores]),
        "Share of its gain in memory": spread([score.memory_share for score in scores]),
        "Most keys changed in a step": str(max(score.keys for score in scores)),
        "The peer's time × memory over ours, by geometric mean": figure(statistics.geometric_mean(ratios) if ratios else None),
    }
    return "\n".join(["| Figure | Result |", "|---|---|", *(f"| {name} | {value} |" for name, value in rows.items())])
