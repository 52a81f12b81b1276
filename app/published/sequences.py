"""The best travel sequences in a view."""

from typing import NamedTuple

import numpy as np

from app.geo import Box, Circle
from app.mining.frames import PLACE_LEVEL, ROOT_LEVEL
from app.mining.sequences import Sequence, top_sequences
from app.published.catalogue import Catalogue
from app.published.views import views_of

ENOUGH = 5  # with fewer sequences of places than this, sequences of areas are tried


class Found(NamedTuple):
    sequences: list[Sequence]
    level: int
    region_level: int


def sequences_on_level(
    catalogue: Catalogue,
    area: Box | Circle,
    level: int,
    length: int,
    limit: int,
    start: int | None = None,
) -> Found:
    view = views_of(catalogue).view(area, level, also=start)
    allowed = np.zeros(len(catalogue.ids), bool)
    allowed[view.rows] = True
    found = top_sequences(catalogue.build.moves, allowed, length, limit, view.region_level, start)
    return Found(found, level, view.region_level)


def finest_sequences(catalogue: Catalogue, area: Box | Circle, length: int, limit: int) -> Found:
    """Those of the finest level that has enough, or else of the level that has most."""
    tried = []
    for level in range(PLACE_LEVEL, ROOT_LEVEL, -1):
        tried.append(sequences_on_level(catalogue, area, level, length, max(limit, ENOUGH)))
        if len(tried[-1].sequences) >= ENOUGH:
            break
    best = max(tried, key=lambda found: len(found.sequences))
    return best._replace(sequences=best.sequences[:limit])
