"""The progress bar of a long command."""

import threading

from tqdm import tqdm

# It needs no thread, which would make an import's fork unsafe, and no lock among processes,
# which would start one more to watch over it.
tqdm.monitor_interval = 0
tqdm.set_lock(threading.RLock())


def progress_bar(total: int, layout: str) -> tqdm:
    """On a terminal's stderr only, so that a log or a failure's message stays clean."""
    return tqdm(total=total, bar_format=layout, disable=None, leave=False, miniters=0)
