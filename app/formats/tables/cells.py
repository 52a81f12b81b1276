"""Numbers, coordinates and words in the ways that people type them."""

from urllib.parse import unquote

import numpy as np
import polars as pl

from app.arrays import Floats

_NOTHING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "None", "\\N", "-"]
_PLAIN = dict(zip(",−–．，－０１２３４５６７８９", ".--..-0123456789", strict=True))
_PART = r"\d+(?:\.\d+)?"
_COORDINATE = (
    rf"^(?<before>[NSEW+-])?\s*(?<degrees>{_PART})[°º\s]*(?:(?<minutes>{_PART})['′’\s]*)?"
    rf"(?:(?<seconds>{_PART})[\"″”'\s]*)?(?<after>[NSEW-])?$"
)


def words(column: pl.Series, keep_placeholders: bool = False) -> pl.Series:
    """Trimmed text, null where it is empty or, unless kept, says "N/A" or the like."""
    if column.dtype == pl.List(pl.String):
        column = column.list.join("|")
    trimmed = column.cast(pl.String).str.strip_chars()
    if (trimmed.str.len_bytes() > trimmed.str.len_chars()).any():
        trimmed = trimmed.str.normalize("NFC").str.replace_all("\xa0", " ", literal=True)
    is_nothing = trimmed == "" if keep_placeholders else trimmed.is_in(_NOTHING)
    return trimmed.set(is_nothing, None) if is_nothing.any() else trimmed


def unguarded(column: pl.Expr) -> pl.Expr:
    """Without the apostrophe that exports put before what a spreadsheet would run as a formula."""
    return column.str.replace(r"^'([=+\-@\t\r])", "$1")


def ids(column: pl.Series, keep_placeholders: bool = False) -> pl.Series:
    """Ids as text. One gap in a column of whole numbers makes many programs write 7 as 7.0."""
    found = words(column, keep_placeholders)
    return found.str.replace(r"^(\d+)\.0$", "$1") if found.str.ends_with(".0").any() else found


def numbers(column: pl.Series) -> Floats:
    """Finite numbers, written with a decimal point or a decimal comma."""
    found = column.cast(pl.Float64, strict=False)
    if column.dtype == pl.String and found.null_count() > column.null_count():
        found = _respelled(column).cast(pl.Float64, strict=False)
    values = found.to_numpy()
    return np.where(np.isfinite(values), values, np.nan)


def amounts(column: pl.Series, like: pl.Series) -> Floats:
    """Positive numbers that may group thousands. `like` shows the table's decimal mark."""
    if column.dtype == like.dtype == pl.String:
        mark = r"\." if like.str.contains(",", literal=True).any() else ","
        column = column.str.replace(rf"^\s*(\d{{1,3}})[\s'{mark}](\d{{3}})\b", "$1$2")
    found = numbers(column)
    return np.where((found > 0) & (found <= 1e9), found, np.nan)


def coordinates(column: pl.Series) -> Floats:
    """Degrees from numbers, or from text such as 33.6° S or 48°51'29"N."""
    found = numbers(column)
    if column.dtype != pl.String or np.isnan(found).sum() == column.null_count():
        return found
    parts = _respelled(column).str.to_uppercase().str.extract_groups(_COORDINATE).struct.unnest()
    degrees, minutes, seconds = (
        pl.col(part).cast(pl.Float64, strict=False) for part in ("degrees", "minutes", "seconds")
    )
    size = degrees + minutes.fill_null(0) / 60 + seconds.fill_null(0) / 3600
    is_negative = pl.any_horizontal(pl.col("before", "after").is_in(["-", "S", "W"]))
    spelled = parts.select(pl.when(is_negative).then(-size).otherwise(size)).to_series()
    return np.where(np.isnan(found), spelled.to_numpy(), found)


def names(column: pl.Series) -> pl.Series:
    """Names, with those taken from a web address, like St_Giles%27_Cathedral, spelled out."""
    found = words(column)
    is_slug = found.str.contains(r"_|%[0-9A-F]{2}") & ~found.str.contains(r"\s")
    slugs = found.filter(is_slug).unique()
    return found.replace({slug: unquote(slug).replace("_", " ") for slug in slugs})


def thumbnails(column: pl.Series) -> pl.Series:
    """JPEGs, binary or in base64, encoded anew so that they carry nothing but pixels."""
    from app.formats.photos import fresh_thumbnail

    if column.dtype != pl.Binary:
        column = words(column).str.decode("base64", strict=False)
    return pl.Series([jpeg and fresh_thumbnail(jpeg) for jpeg in column], dtype=pl.Binary)


def time_of_day(column: pl.Series) -> pl.Series:
    """HH:MM from a cell such as 9:00, 09:00:00 or 9:00 PM."""
    pattern = r"(?i)\b(?<hour>[01]?\d|2[0-4]):(?<minute>[0-5]\d)(?::\d\d)?\s*(?<half>[ap])?"
    parts = words(column).str.extract_groups(pattern).struct.unnest()
    hour = hour_of_day().cast(pl.String).str.zfill(2)
    return parts.select(pl.concat_str(hour, "minute", separator=":")).to_series()


def hour_of_day() -> pl.Expr:
    """The hour on a 24-hour clock, from the text columns `hour` and `half` ("a", "p" or null)."""
    hour, half = pl.col("hour").cast(pl.Int64, strict=False), pl.col("half").str.to_lowercase()
    return (
        pl.when(half.is_null() | (hour > 12)).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    )


def _respelled(column: pl.Series) -> pl.Series:
    plain = column.str.replace_many(_PLAIN)
    return plain.str.strip_chars().str.strip_prefix("'")
