"""Hubs and authorities (equations 9.1 to 9.7), for many regions in one iteration."""

import numpy as np
from scipy import sparse

from app.arrays import Floats, Ints

TOLERANCE = 1e-9
MAX_STEPS = 200
MAX_HUB_RATIO = 4  # the largest weight of one user, as a multiple of the mean in the region


def hits(
    links: sparse.csr_array,
    location_region: Ints,
    damping: float = 0.0,
    user_region: Ints | None = None,
) -> Floats:
    """The interest of each column, which sums to 1 in each region.

    A row is one person in one region, and links only to that region's locations. The chapter
    omits the scaling, without which the scores overflow. With `damping`, that share of interest
    is dealt at every step by the plain sum of links, so that no one clique of people takes it all.
    With `user_region`, the region of each row, hub scores are capped at every step.
    """
    backlinks = links.T
    plain = shares(links.sum(axis=0), location_region)
    interest = shares(np.ones(len(plain)), location_region)
    for _ in range(MAX_STEPS):
        before = interest
        hub_scores = links @ interest
        if user_region is not None:
            hub_scores = cap_hub_scores(hub_scores, user_region)
        interest = shares(backlinks @ hub_scores, location_region)
        interest = (1 - damping) * interest + damping * plain
        if np.abs(interest - before).max(initial=0) < TOLERANCE:
            break
    return interest


def experience(links: sparse.csr_array, interest: Floats, person_region: Ints) -> Floats:
    """The hub score of each row (equation 9.3), which sums to 1 in each region."""
    return shares(links @ interest, person_region)


def cap_hub_scores(hub_scores: Floats, regions: Ints) -> Floats:
    """Limit each score to MAX_HUB_RATIO times the mean of the other users in its region."""
    other_counts = np.bincount(regions)[regions] - 1
    other_sums = np.bincount(regions, hub_scores)[regions] - hub_scores
    limits = MAX_HUB_RATIO * other_sums / np.maximum(other_counts, 1)
    return np.where(limits > 0, np.minimum(hub_scores, limits), hub_scores)


def shares(values: Floats, groups: Ints) -> Floats:
    """Each value's share of its group's sum, or 0 if that is 0."""
    sums = np.bincount(groups, values)
    return np.asarray(values / np.where(sums > 0, sums, 1)[groups])
