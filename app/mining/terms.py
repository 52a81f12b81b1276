"""Whole-word matching of a list of terms in names, categories and tips."""

from collections.abc import Sequence

import polars as pl

# These scripts put no spaces between words, so each character stands as a word of its own.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = rf"[{_UNSPACED}]|[\p{{L}}\p{{N}}--{_UNSPACED}]+"

Term = tuple[str, int | None, bool]
"""A phrase, the index of its group, and whether it also matches in free text."""

_TERMS = pl.Schema({"term": pl.String, "group": pl.Int32, "in_text": pl.Boolean})


def compile_terms(terms: Sequence[Term]) -> pl.DataFrame:
    """Tokenize `terms` and their plurals, longest first. Of two equal terms the earlier is kept."""
    plurals = [
        (phrase + suffix, group, in_text)
        for phrase, group, in_text in terms
        for suffix in _get_plural_suffixes(phrase)
    ]
    return (
        pl.DataFrame([*terms, *plurals], _TERMS, orient="row")
        .with_columns(tokenize_text(pl.col("term")))
        .filter(pl.col("term").is_first_distinct(), pl.col("term").str.strip_chars() != "")
        .sort(pl.col("term").str.len_bytes(), descending=True, maintain_order=True)
    )


def find_terms(texts: pl.Series, terms: pl.DataFrame) -> pl.DataFrame:
    """The text's `index` and the term's `group` for every match of compiled `terms`, in order."""
    matches = tokenize_text(pl.col("text")).str.extract_many(terms["term"].implode(), leftmost=True)
    return (
        pl.DataFrame({"text": texts.cast(pl.String)})
        .select(term=matches)
        .with_row_index()
        .explode("term")
        .join(terms, on="term", maintain_order="left")
        .select("index", "group")
    )


def find_last_terms(labels: pl.Series, terms: pl.DataFrame) -> pl.DataFrame:
    """Each label's last match, which is the head of an English phrase: "museum cafe" is a cafe."""
    return find_terms(labels, terms).filter(pl.col("index").is_last_distinct())


def tokenize_text(text: pl.Expr) -> pl.Expr:
    """Lower-case words without accents, each with a space of its own on either side."""
    plain = text.str.normalize("NFKD").str.replace_all(r"\p{Mn}", "").str.to_lowercase()
    return pl.format(" {} ", plain.str.extract_all(_WORD).list.join("  "))


def _get_plural_suffixes(phrase: str) -> list[str]:
    if not (phrase.isascii() and phrase[-1:].isalpha()):
        return []
    return ["s", "es"] if phrase.endswith(("s", "x", "o", "ch", "sh")) else ["s"]
