"""What the benchmarks share: where the data sets are, a stopwatch, and a table printer."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Self


class Row(NamedTuple):
    """A line of the speed table."""

    work: str
    ours: str = ""
    peer: str = ""
    theirs: str = ""
    times_as_fast: str = ""

    @classmethod
    def of_times(cls, work: str, ours: float, peer: str, theirs: float) -> Self:
        return cls(work, duration(ours), peer, duration(theirs), ratio(theirs / ours))


def duration(seconds: float) -> str:
    amount, unit = (seconds, "s") if seconds >= 1 else (1000 * seconds, "ms")
    return f"{amount:.0f} {unit}" if amount >= 20 else f"{amount:.1f} {unit}"


def ratio(times: float) -> str:
    return f"{times:.{(times < 2) + (times < 20)}f}×"


def data_path(name: str) -> Path:
    """A data set under `TRODDEN_BENCH_DATA`. docs/performance.md lists the sets."""
    path = Path(os.environ.get("TRODDEN_BENCH_DATA", "data")) / name
    if not path.exists():
        raise SystemExit(f"{path} is missing. Set TRODDEN_BENCH_DATA to the data sets' folder.")
    return path


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall-clock time of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print_row(row)


def print_row(row: Sequence[object]) -> None:
    print("| " + " | ".join(map(str, row)) + " |", flush=True)
