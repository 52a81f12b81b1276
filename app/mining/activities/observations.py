"""The location-activity matrix X: how many people wrote of, declared or checked in for what."""

import numpy as np
import polars as pl

from app.arrays import Ints
from app.mining.activities.vocabulary import Vocabulary
from app.mining.levels import on_each_level
from app.mining.rules import Rules


def count_people(
    locations: pl.DataFrame, remarks: pl.DataFrame, vocabulary: Vocabulary, rules: Rules
) -> Ints:
    """People by location and activity, rounded down to a multiple of the threshold.

    Nothing else is taken from people's words, so what fewer of them said leaves no trace. Imported
    tips without an author count as one person for each different text.
    """
    nameless = -pl.col("text").fill_null("").rank("dense").cast(pl.Int32)
    remarks = remarks.with_columns(pl.col("user").fill_null(nameless))
    tips = remarks.drop_nulls("text")
    about = vocabulary.in_tips(tips["text"])
    said = [
        tips.select("location", "user")[about["index"]].with_columns(about["activity"]),
        _labelled(remarks, "activity", vocabulary),
        _labelled(remarks, "category", vocabulary),
    ]
    people = np.zeros((locations.height, len(vocabulary.names)), np.int32)
    for level in on_each_level(locations, pl.concat(said)):
        counts = level.unique().group_by("location", "activity").len()
        people[counts["location"].to_numpy(), counts["activity"].to_numpy()] = counts["len"]
    return people - people % rules.min_visitors


def _labelled(rows: pl.DataFrame, column: str, vocabulary: Vocabulary) -> pl.DataFrame:
    """`location`, `user` and `activity`, from a column of labels. Each is read only once."""
    rows = rows.select("location", "user", cell=column).drop_nulls()
    labels = rows.select(pl.col("cell").unique()).with_columns(label=pl.col("cell").str.split("|"))
    labels = labels.explode("label")
    found = vocabulary.in_labels(labels["label"])
    meanings = found.select("activity", labels["cell"].gather(found["index"])).unique()
    return rows.join(meanings, on="cell").drop("cell")
