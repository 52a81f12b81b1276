"""Bytes in; fixes, visits and POIs out."""

from app.formats.archives import Member, members
from app.formats.batches import Batch, NoLocationData, Options
from app.formats.limits import Limits
from app.formats.reading import read, why_empty

__all__ = ["Batch", "Limits", "Member", "NoLocationData", "Options", "members", "read", "why_empty"]
