"""Writes a file that has no name until it is complete, so a killed process leaves no part of it."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

_OWNER_ONLY = 0o600


@contextmanager
def create_atomically(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that replaces `path` if the block succeeds. Only its owner can read it."""
    staged = path.with_name(f"{path.name}.partial")  # neither `link` nor a copy replaces atomically
    descriptor = _open_unnamed(path.parent)
    with (
        TemporaryFile(dir=path.parent)
        if descriptor is None
        else os.fdopen(descriptor, "wb") as file
    ):
        yield file
        file.flush()
        try:
            staged.unlink(missing_ok=True)
            if descriptor is None:
                _copy_file(file, staged)
            else:
                os.fsync(descriptor)
                os.link(f"/proc/self/fd/{descriptor}", staged, follow_symlinks=True)
            staged.replace(path)
        finally:
            staged.unlink(missing_ok=True)


def _open_unnamed(directory: Path) -> int | None:
    """A descriptor that can be linked later; None where O_TMPFILE is unsupported, as on NFS."""
    if not hasattr(os, "O_TMPFILE"):
        return None
    try:
        return os.open(directory, os.O_TMPFILE | os.O_WRONLY, _OWNER_ONLY)
    except OSError as error:
        if error.errno != errno.EOPNOTSUPP:
            raise
        return None


def _copy_file(source: IO[bytes], path: Path) -> None:
    source.seek(0)
    path.touch(_OWNER_ONLY, exist_ok=False)
    with path.open("wb") as copy:
        shutil.copyfileobj(source, copy)
        copy.flush()
        os.fsync(copy)
