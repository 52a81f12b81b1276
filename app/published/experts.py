"""The most experienced people of a region, under names that reveal only what they chose to."""

import hmac
from dataclasses import dataclass
from itertools import filterfalse, islice
from math import ceil

from app.arrays import offsets
from app.mining.frames import ROOT_LEVEL
from app.published.catalogue import Catalogue
from app.published.views import ROOT, View, views_of

MAX_EXPERTS = 10


@dataclass
class Expert:
    name: str
    experience: float
    """The rank alone: 1 for the first, and 0.1 less for each next. The hub score is a sum of
    published scores, and would reveal which places the user visited."""


class Experts:
    def __init__(self, catalogue: Catalogue) -> None:
        experts = catalogue.build.ranking.experts
        self._min_visitors = catalogue.build.rules.min_visitors
        self._overlay, self._ids = catalogue.overlay, catalogue.ids
        self._lineage, self._visible = views_of(catalogue).lineage, catalogue.visible
        self._starts = offsets(experts["region"].to_numpy() - ROOT, len(catalogue.ids) + 1)
        self._users = experts["user"].to_numpy()

    def region_for(self, view: View) -> int:
        """The view's region, or the next above it that has experts: a single place has none."""
        if view.region == ROOT:
            return ROOT
        for region in self._lineage[view.region_level - ROOT_LEVEL : 0 : -1, view.region].tolist():
            if self._visible[region] and len(self._span(region)) >= self._min_visitors:
                return int(region)
        return ROOT

    def top(self, region: int, limit: int) -> list[Expert]:
        """At most half of the region's rounded user count, so that the length reveals no more."""
        region_id, span = 0 if region == ROOT else self._ids[region], self._span(region)
        rounded_count = len(span) - len(span) % self._min_visitors
        limit = min(limit, MAX_EXPERTS, ceil(rounded_count / 2))
        users = filterfalse(self._overlay.is_deleted, map(self._users.item, span))
        return [
            Expert(self._name(user, region_id), (MAX_EXPERTS - rank) / MAX_EXPERTS)
            for rank, user in enumerate(islice(users, limit))
        ]

    def _span(self, region: int) -> range:
        return range(self._starts[region - ROOT], self._starts[region - ROOT + 1])

    def _name(self, user: int, region_id: int) -> str:
        """Their public name, or a pseudonym that cannot be followed from region to region."""
        if chosen := self._overlay.public_names.get(user):
            return chosen
        mark = hmac.digest(self._overlay.secret, b"%d in %d" % (user, region_id), "sha256")
        return f"Traveller {mark[:4].hex().upper()}"
