"""Which words and categories mean which activity."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import polars as pl
from pydantic import BaseModel, Field, ValidationError

from app.errors import InvalidInput
from app.mining.terms import Term, compile_terms, find_last_terms, find_terms, tokenize_text

BUILT_IN = Path(__file__).with_name("vocabulary.toml")


class _Terms(BaseModel, extra="forbid"):
    words: list[str] = []
    categories: list[str] = []


class _File(BaseModel, extra="forbid"):
    activities: dict[Annotated[str, Field(pattern=r"^\w[\w -]*$")], _Terms] = Field(min_length=1)
    neutral: _Terms = _Terms()
    negations: list[str] = []


@dataclass(frozen=True)
class Vocabulary:
    names: list[str]
    """The activities. Elsewhere an activity is its position in this list."""

    terms: pl.DataFrame
    """From `compile_terms`. A term's `group` is its activity, or null for none."""

    def in_tips(self, texts: pl.Series) -> pl.DataFrame:
        """`index` and `activity`: what each text is about.

        An activity named at most half as often as the text's main one is a passing remark.
        """
        found = find_terms(texts, self.terms.filter("in_text")).drop_nulls()
        found = found.rename({"group": "activity"})
        mentions = found.group_by("index", "activity", maintain_order=True).len()
        return mentions.filter(2 * pl.col("len") > pl.col("len").max().over("index")).drop("len")

    def in_labels(self, labels: pl.Series) -> pl.DataFrame:
        """`index` and `activity`: what each category or declared activity stands for.

        The last term decides, as the head of the phrase: a "museum cafe" is a cafe.
        """
        return find_last_terms(labels, self.terms).drop_nulls().rename({"group": "activity"})


def load_vocabulary(path: Path | None = None) -> Vocabulary:
    """The operator's file, or the built-in one."""
    path = path or BUILT_IN
    try:
        file = _File.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise InvalidInput(f"The activities file {path} is wrong. {faults}") from None
    except (OSError, ValueError) as error:
        raise InvalidInput(f"The activities file {path} cannot be read: {error}") from None

    # Of two equal terms the earlier stays: names come first.
    groups = [*enumerate(file.activities.values()), (None, file.neutral)]
    rows: list[Term] = [(n, i, True) for i, n in enumerate(file.activities)]
    rows += [(word, activity, True) for activity, terms in groups for word in terms.words]
    rows += [(f"{no} {word}", None, True) for no in file.negations for word, _, _ in rows]
    rows += [(word, activity, False) for activity, terms in groups for word in terms.categories]
    return Vocabulary([name.lower() for name in file.activities], compile_terms(rows))


def containing(labels: pl.Series, phrase: str) -> pl.Series:
    """Which labels hold the phrase as whole words, in the singular or the plural."""
    stem = phrase.removesuffix("s")
    forms = pl.Series([phrase, stem, f"{stem}s", stem.removesuffix("e")])
    found = tokenize_text(pl.lit(labels)).str.contains_any(tokenize_text(pl.lit(forms)).implode())
    return pl.select(found & any(map(str.isalnum, stem))).to_series()
