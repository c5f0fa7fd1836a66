"""Asks the cluster's ResourceManager what a run cost, and ends what a stopped run left."""

import json
import subprocess
import time
from pathlib import Path
from typing import Any

ADDRESS = "localhost:8088"
ENDED = {"FINISHED", "FAILED", "KILLED"}
PATIENCE = 120  # seconds for a run's containers to end after its client


class Yarn:
    def __init__(self, inside: Path) -> None:
        self.inside = inside

    def ask(self, path: str, *options: str) -> dict[str, Any]:
        # The cluster's ports are in its own network, where its servers run as root.
        url = f"http://{ADDRESS}/ws/v1/cluster/{path}?user.name=root"
        answer: dict[str, Any] = json.loads(subprocess.check_output([self.inside, "curl", "-fsS", "--noproxy", "*", *options, url]))
        return answer

    def applications(self) -> list[dict[str, Any]]:
        return list((self.ask("apps")["apps"] or {}).get("app", []))

    def settle(self, kill: bool = False) -> dict[str, float]:
        """Waits until no container is left, as a master outlives its client. Returns each application's GB × seconds."""
        deadline = time.monotonic() + PATIENCE
        while True:
            live = [app["id"] for app in self.applications() if app["state"] not in ENDED]
            if not live and not self.ask("metrics")["clusterMetrics"]["allocatedMB"]:
                return {app["id"]: app["memorySeconds"] / 1024 for app in self.applications()}
            if time.monotonic() > deadline:
                raise SystemExit(f"bench: YARN is still busy {PATIENCE} s after a run: {live}")
            if kill:
                for name in live:
                    self.ask(f"apps/{name}/state", "-X", "PUT", "-H", "Content-Type: application/json", "-d", '{"state": "KILLED"}')
            time.sleep(0.5)
