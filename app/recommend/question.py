"""What every method is asked."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.arrays import Bools
from app.recommend.crowd import Crowd, Peers
from app.recommend.histories import Profile
from app.recommend.places import Places


@dataclass(frozen=True)
class Question:
    """Which of the `allowed` places suit this person?

    A method answers with a score for every place, NaN where it has too little to go on.
    """

    profile: Profile
    allowed: Bools
    others: Bools
    """The people whose visits may count."""

    places: Places
    crowd: Crowd

    @cached_property
    def cities(self) -> Bools:
        return np.bincount(self.places.city[self.allowed], minlength=self.places.city_count) > 0

    @cached_property
    def is_abroad(self) -> bool:
        """Whether the person has been to none of the cities asked about."""
        return not (self.cities & self.profile.cities).any()

    @cached_property
    def witnesses(self) -> Bools:
        """The other people who know one of those cities."""
        return self.others & self.crowd.went_to(self.cities)

    @cached_property
    def peers(self) -> Peers:
        return self.crowd.sharing_places(self.profile.places, 1.0, self.witnesses)

    @cached_property
    def backed(self) -> Bools:
        """The places visited by at least the threshold of people who share a place with this
        person. Factors can memorise one history, so they speak only of these."""
        return self.crowd.pool(self.peers)[0] > 0
