from dataclasses import is_dataclass
from typing import get_args, get_type_hints
from zlib import crc32

from app.published.build import Build
from app.store import builds

CHECKSUMS = {1: 1631612767, 2: 1139028825, 3: 1139028825}


def field_names(kind):
    if not is_dataclass(kind):
        return [name for each in get_args(kind) for name in field_names(each)]
    return [[name, field_names(each)] for name, each in get_type_hints(kind).items()]


def test_a_change_to_the_models_fields_raises_the_build_format():
    """Stored builds would not load. With a new format, the workers replace them by themselves."""
    assert crc32(repr(field_names(Build)).encode()) == CHECKSUMS[builds.FORMAT]
