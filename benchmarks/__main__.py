"""`make bench`: one table of every speed benchmark. Name some to run only those."""

import multiprocessing
import sys
from importlib import import_module

from benchmarks.common import print_row, print_table

SPEED = (
    "geolife",
    "stays",
    "lookups",
    "routes",
    "live",
    "map",
    "commands",
    "scale",
    "recommend",
    "formats",
)


def print_rows(name: str) -> None:
    for row in import_module(f"benchmarks.{name}").rows():
        print_row(row)


names = sys.argv[1:] or SPEED
if not set(names) <= set(SPEED):
    sys.exit(f"The benchmarks are: {' '.join(SPEED)}")
print_table(["Work", "Trodden", "Beside", "Its figure", "Times as fast"], [])
failed = []
for name in names:
    # A process each, so that none inherits another's memory or threads.
    process = multiprocessing.get_context("fork").Process(target=print_rows, args=[name])
    process.start()
    process.join()
    if process.exitcode:
        failed.append(name)
if failed:
    sys.exit(f"These did not finish: {', '.join(failed)}")
