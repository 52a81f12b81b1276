"""Activities: from tips and categories to what there is to do at each location."""

from app.mining.activities.model import Activities, fit_activities
from app.mining.activities.vocabulary import Vocabulary, load_vocabulary

__all__ = ["Activities", "Vocabulary", "fit_activities", "load_vocabulary"]
