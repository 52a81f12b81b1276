"""The operator's choices that shape a build."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Rules:
    min_visitors: int = 5
    """Distinct people behind anything that is published."""

    interest: Literal["effort", "visits"] = "effort"
    """What a link between a person and a location counts for; "visits" is the chapter's way."""

    half_life_days: float = 730
    """A visit this much older than the newest counts half. 0: visits do not age."""

    @property
    def digits(self) -> int:
        """Significant digits of a published score. More would let two builds be subtracted."""
        return 3 if self.min_visitors > 1 else 7

    @property
    def min_travellers(self) -> int:
        """Distinct people behind a published move."""
        return -(-self.min_visitors // 2)
