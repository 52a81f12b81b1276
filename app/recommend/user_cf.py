"""User-based collaborative filtering (equations 9.18 to 9.20)."""

import numpy as np

from app.arrays import Floats
from app.recommend.crowd import Crowd, Peers
from app.recommend.histories import Profile
from app.recommend.question import Question
from app.recommend.similarity import Measure, Similarity


def score_user_cf(
    question: Question, similarity: Similarity, measure: Measure = "places"
) -> Floats:
    """Ratings predicted from the most similar people who know the cities asked about.

    When too few of those share a city with the person, similarity goes by categories.
    """
    profile, crowd = question.profile, question.crowd
    peers = similarity.peers(measure, profile, question.witnesses, question.places, crowd)
    if measure == "places" and len(peers) < crowd.min_people:
        return score_user_cf(question, similarity, "categories")
    return predict(profile, peers, crowd)


def predict(profile: Profile, peers: Peers, crowd: Crowd) -> Floats:
    """The person's mean rating, plus the weighted mean of the peers' deviations from theirs.

    Equation 9.19 multiplies by the mean similarity, so that predictions depend on its scale.
    This divides by the summed similarity, as Resnick et al. do.
    """
    weights, deviations = crowd.pool(peers)
    mean = profile.visits.mean() if len(profile.visits) else 1.0
    return np.asarray(mean + deviations / np.where(weights > 0, weights, np.nan))
