"""Runs each race, and reports medians."""

import argparse
import json
import statistics
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, Final

from benchmarking import baselines, ours
from benchmarking.goals import GOALS
from benchmarking.peer import Peer, running_peer
from benchmarking.town import require
from holdfast.__main__ import collect_seldom

Figures = dict[str, float]
RUNS: Final = 3
PEERS: Final = {
    "pouchdb": "PouchDB (peer) keeps its data on disk, unencrypted.",
    "rxdb": "RxDB (rxdb) uses its memory storage, which is neither durable nor encrypted.",
}
#: What each peer's time, batch size and ratio are called.
_NAMES: Final = {
    "pouchdb": ("peer", "peer_batch", "ratio"),
    "rxdb": ("rxdb", "rxdb_batch", "rxdb_ratio"),
}
#: The batch sizes that ``--search`` tries. The first is the quickest found, and is used without it.
_BATCHES: Final = {
    "slow_push": {"pouchdb": (200, 50, 100, 1000), "rxdb": (1000, 50, 100, 200)},
    "fast_push": {"pouchdb": (500, 250, 1000, 2000), "rxdb": (1000, 250, 500, 2000)},
    "first_pull": {"pouchdb": (2000, 500, 5000), "rxdb": (5000, 2000, 20_000)},
}
_INSPECTIONS_WITH_PHOTOS: Final = 8


def _medians(run: Callable[[], Sequence[float]], runs: int) -> list[float]:
    results = [run() for _run in range(runs)]
    return [statistics.median(each) for each in zip(*results, strict=True)]


def _written(documents: list[dict[str, Any]], folder: Path) -> Path:
    path = folder.with_suffix(".json")
    path.write_text(json.dumps(documents, separators=(",", ":")))
    return path


@dataclass(frozen=True)
class Race:
    name: str
    folder: Path
    #: Starts CouchDB when it is first called.
    peer: Callable[[], Peer]
    options: argparse.Namespace

    @property
    def _runs(self) -> int:
        # The link sets the pace of the photos, for minutes.
        return self.options.runs or (1 if self.name == "photo_push" else RUNS)

    @property
    def _peers(self) -> list[str]:
        return [each for each in PEERS if each in (self.options.peer or PEERS)]

    def run(self) -> Figures:
        match self.name:
            case "slow_push":
                return self._push(200, slow=True)
            case "fast_push":
                return self._push(10_000, slow=False)
            case "first_pull":
                return self._pull(100_000)
            case "photo_push":
                return self._photo_push(_INSPECTIONS_WITH_PHOTOS, self.options.photos)
        inspection = baselines.prepare(self.folder)
        if self.name == "save":
            return self._against_baseline(lambda: baselines.save(self.folder, inspection))
        return self._against_baseline(lambda: baselines.start(self.folder))

    def _against_baseline(self, run: Callable[[], Sequence[float]]) -> Figures:
        seconds, baseline = _medians(run, self._runs)
        return {"ratio": seconds / baseline, "holdfast": seconds, "baseline": baseline}

    def _against_peers(
        self, seconds: float, work: str, documents: Path, count: int, *, slow: bool = False
    ) -> Figures:
        figures = {"holdfast": seconds, "record_bytes": documents.stat().st_size // count}
        for client in self._peers:
            replicate = partial(self.peer().replicate, client, work, documents, count, slow=slow)
            batch, *others = _BATCHES[self.name][client]
            if self.options.search:
                batch = min(batch, *others, key=replicate)
            runs = 1 if self.options.quick else self._runs
            peer = statistics.median(replicate(batch) for _run in range(runs))
            figures |= zip(_NAMES[client], (peer, batch, peer / seconds), strict=True)
        return figures

    def _push(self, count: int, *, slow: bool) -> Figures:
        documents = _written(ours.prepare_push(self.folder, count), self.folder)
        delivered, pulled = _medians(lambda: ours.push(self.folder, count, slow=slow), self._runs)
        figures = self._against_peers(delivered, "push", documents, count, slow=slow)
        return figures | {"holdfast_with_pull": pulled}

    def _pull(self, count: int) -> Figures:
        documents = _written(ours.prepare_pull(self.folder, count), self.folder)
        (seconds,) = _medians(lambda: [ours.pull(self.folder, count)], self._runs)
        if self._peers:
            self.peer().load(documents)
        return self._against_peers(seconds, "pull", documents, count)

    def _photo_push(self, count: int, photos: int) -> Figures:
        """Both mostly wait, so they run side by side, each on a link of its own.

        RxDB takes no part, since its CouchDB plugin does not replicate attachments.
        """
        documents, size = ours.prepare_photo_push(self.folder, count, photos)
        hashes = [name for each in documents for name in each["_attachments"]]
        file, limit = _written(documents, self.folder), size / ours.SLOW_BYTES_A_SECOND

        def pouchdb(peer: Peer) -> list[float]:
            # All in one batch, which makes the fewest round trips.
            seconds = peer.replicate("pouchdb", "push", file, count, count, slow=True)
            require(peer.attachment_bytes() == size, "the peer's photos differ")
            return [seconds]

        with ThreadPoolExecutor(1) as beside:
            racing = "pouchdb" in self._peers and beside.submit(
                _medians, partial(pouchdb, self.peer()), self._runs
            )
            push = partial(ours.push, self.folder, count, slow=True, photos=hashes)
            seconds, _pulled = _medians(push, self._runs)
        figures = {"ratio": limit / seconds, "holdfast": seconds, "link": limit}
        if racing:
            (peer,) = racing.result()
            figures |= {"peer": peer, "peer_ratio": peer / seconds}
        return figures | {"photos": photos, "photo_bytes": size // photos}


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number from 1")
    return int(text)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Race Holdfast against PouchDB and RxDB.")
    add = parser.add_argument
    add("--json", action="store_true", help="print one JSON document")
    add("--only", action="append", choices=GOALS, help="run only this race; may be repeated")
    add("--peer", action="append", choices=[*PEERS, "none"], help="race only this peer")
    add("--runs", type=_positive, help=f"take the median of this many ({RUNS}; photo_push, 1)")
    add("--quick", action="store_true", help="run each peer only once")
    add("--search", action="store_true", help="look again for each peer's quickest batch size")
    add("--photos", type=_positive, default=40, help="how many photo_push sends")
    return parser.parse_args()


def _line(name: str, figures: Figures) -> str:
    goal, ratio = GOALS[name], figures.get("ratio")
    verdict = "" if ratio is None else f"; met: {goal.met(ratio)}"
    line = ", ".join(f"{key} {round(value, 5):g}" for key, value in figures.items())
    return f"{name} (reach {goal.reach:g}, goal {goal.goal:g}{verdict}): {line}"


def main() -> None:
    options = _options()
    say = partial(print, file=sys.stderr if options.json else None, flush=True)
    collect_seldom()
    results = {}
    with tempfile.TemporaryDirectory(prefix="holdfast-race-") as scratch, ExitStack() as stack:
        peer = cache(lambda: stack.enter_context(running_peer(Path(scratch) / "couchdb")))
        for name in dict.fromkeys(options.only or GOALS):
            results[name] = Race(name, Path(scratch) / name, peer, options).run()
            say(_line(name, results[name]))
    reported = {key for figures in results.values() for key in figures}
    peers = {client: note for client, note in PEERS.items() if _NAMES[client][0] in reported}
    for note in peers.values():
        say(note)
    if options.json:
        ratios = {name: each["ratio"] for name, each in results.items() if "ratio" in each}
        document = {
            "ratios": {name: round(ratio, 2) for name, ratio in ratios.items()},
            "figures": results,
            "goals": {
                name: asdict(GOALS[name]) | {"met": GOALS[name].met(ratio)}
                for name, ratio in ratios.items()
            },
            "peers": peers,
        }
        print(json.dumps(document))
