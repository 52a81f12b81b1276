"""Who is importing, for whom, and how."""

from dataclasses import astuple, dataclass, field
from functools import cached_property
from typing import Any

from app.errors import InvalidInput
from app.formats import Options

MAX_ID_LENGTH = 200  # of a person's name or a place's id
UPLOAD = "upload"  # the name of an import job's one file


@dataclass(frozen=True)
class Terms:
    options: Options = field(default_factory=Options)

    user: str | None = None
    """The owner of everything, whatever the files say."""

    user_prefix: str = ""
    place_prefix: str = ""

    by_admin: bool = True
    """Only an admin may import POIs."""

    shared: bool = False
    """Whether tips and photos may be shown."""

    merge_users: bool = False
    """Whether the user ids in the files may join signed-up accounts of the same name."""

    def __post_init__(self) -> None:
        if self.user is not None and not 0 < len(self.user.strip()) <= MAX_ID_LENGTH:
            raise InvalidInput(f"A user's name has 1 to {MAX_ID_LENGTH} characters.")

    @cached_property
    def fingerprints(self) -> tuple[bytes, ...]:
        """The same file gives the same rows under terms with the same fingerprints.

        These bytes are part of stored digests. Those that were stored under schema 0002 or earlier
        can end in either value of `shared`, so there are two; new ones use the first.
        """
        fields = (
            astuple(self.options),
            self.user,
            self.user_prefix,
            self.place_prefix,
            self.by_admin,
        )
        return tuple(repr((*fields, shared)).encode() for shared in (False, True))


def reading_options(columns: str, **options: Any) -> Options:
    """Options as a command line or a form gives them, with `columns` split by commas."""
    return Options(columns=tuple(map(str.strip, columns.split(","))) if columns else (), **options)
