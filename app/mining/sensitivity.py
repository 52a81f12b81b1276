"""Classifies places as sensitive by name and category, with the terms in sensitive.toml."""

import tomllib
from enum import IntEnum
from functools import cache
from pathlib import Path

import polars as pl

from app.mining.terms import Term, compile_terms, find_last_terms

# What follows the head of a name: "Church of Park Slope", "Clinic - Main Street".
_NAME_SUFFIX = r"(?i)\s*[(（,@].*|\s(at|of|on|in|for|de|del|di|[-–])\s.*"


class _Group(IntEnum):
    """The tables of sensitive.toml. Of a place's several categories, the lowest group decides."""

    EXEMPT = 0
    SENSITIVE = 1
    HISTORIC = 2
    WORSHIP = 3
    ORDINARY = 4


def classify_sensitivity(places: pl.DataFrame) -> pl.DataFrame:
    """Classify each row by its `name` and its `category`, which may list several.

    An optional column `notable` lets a historic category overrule the name.

    Returns the Boolean columns `is_sensitive` and `is_worship`. The latter marks a place of
    worship that its labels do not show to be a sight, so the caller needs other evidence.
    """
    by_category, by_name = pl.col("by_category"), pl.col("by_name")
    groups = pl.DataFrame(
        {
            "by_category": _classify_categories(places["category"]),
            "by_name": _classify_names(places["name"]),
        }
    )
    # "Historic" and "cultural" also describe working hospitals and schools, so the name counts.
    is_notable = places.get_column("notable", default=pl.Series([False])).fill_null(False)
    is_name_relevant = (
        by_category.is_null()
        | (by_category == _Group.WORSHIP)
        | ((by_category == _Group.HISTORIC) & ~pl.lit(is_notable))
    )
    group = pl.min_horizontal(by_category, pl.when(is_name_relevant).then(by_name))
    return groups.select(
        is_sensitive=group.eq_missing(_Group.SENSITIVE), is_worship=group.eq_missing(_Group.WORSHIP)
    )


def _classify_categories(categories: pl.Series) -> pl.Series:
    cells = categories.drop_nulls().unique().to_frame("cell")
    labels = cells.with_columns(label=pl.col("cell").str.extract_all("[^|,;]+")).explode("label")
    matches = find_last_terms(labels["label"], _load_terms())
    matches = matches.with_columns(labels["cell"].gather(matches["index"]))
    groups = matches.group_by("cell").agg(pl.min("group"))
    return categories.replace_strict(*groups, default=None, return_dtype=pl.Int32)


def _classify_names(names: pl.Series) -> pl.Series:
    """Classify by a sensitive phrase anywhere in the name, else by its head, else by all of it."""
    terms, distinct = _load_terms().filter("in_text"), names.drop_nulls().unique()
    phrases = terms.filter(pl.col("term").str.contains("[a-z] +[a-z]"), group=_Group.SENSITIVE)
    attempts = (
        (distinct, phrases),
        (distinct.str.replace(_NAME_SUFFIX, ""), terms),
        (distinct, terms),
    )
    matches = pl.concat(find_last_terms(*attempt) for attempt in attempts)
    matches = matches.unique("index", keep="first")
    return names.replace_strict(
        distinct.gather(matches["index"]), matches["group"], default=None, return_dtype=pl.Int32
    )


@cache
def _load_terms() -> pl.DataFrame:
    file = tomllib.loads(Path(__file__).with_name("sensitive.toml").read_text("utf-8"))
    tables = [(_Group.SENSITIVE, kind) for kind in file.pop("sensitive").values()]
    tables += [(_Group[name.upper()], table) for name, table in file.items()]
    terms: list[Term] = [
        (phrase, group.value, key == "words")
        for key in ("words", "categories")
        for group, table in tables
        for phrase in table[key]
    ]
    return compile_terms(terms)
