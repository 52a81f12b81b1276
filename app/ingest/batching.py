"""Many small things handled as a few large ones."""

from collections.abc import Iterable, Iterator, Sequence

_FIXES_PER_BATCH = 1_500_000
_FIXES_LIKE_A_PERSON = 10_000  # take as long as one more person does


def batches[Item](
    items: Sequence[Item], sizes: Iterable[int], limit: int
) -> Iterator[Sequence[Item]]:
    """The items in order, cut each time that their sizes add up to `limit`."""
    start = total = 0
    for stop, size in enumerate(sizes, 1):
        total += size
        if total >= limit or stop == len(items):
            yield items[start:stop]
            start, total = stop, 0


def people_in_batches[Item](people: Sequence[Item], fixes: Sequence[int]) -> list[Sequence[Item]]:
    """Batches of like work. The longest histories come first, so that all cores end together."""
    order = sorted(range(len(people)), key=lambda person: -fixes[person])
    efforts = (fixes[person] + _FIXES_LIKE_A_PERSON for person in order)
    return list(batches([people[person] for person in order], efforts, _FIXES_PER_BATCH))
