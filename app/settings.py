"""Every setting, read from `TRODDEN_*` environment variables."""

import os
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.errors import InvalidInput

OPENSTREETMAP_TILES = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"


def _words(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _pairs(value: object) -> object:
    words = _words(value)
    return dict(word.partition("=")[::2] for word in words) if isinstance(words, list) else value


_Words = Annotated[list[str], NoDecode, BeforeValidator(_words)]
_Unset = BeforeValidator(lambda value: value or None)
_HttpUrl = Annotated[str, Field(pattern=r"^https?://")]


class Settings(BaseSettings):
    """docs/deployment.md describes each of these."""

    model_config = SettingsConfigDict(env_prefix="TRODDEN_", frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("trodden"))
    database_url: Annotated[str | None, _Unset] = None
    redis_url: Annotated[str | None, _Unset] = None
    admin_key: Annotated[SecretStr | None, _Unset] = None

    min_visitors: int = Field(5, ge=1)
    interest: Literal["effort", "visits"] = "effort"
    half_life_days: float = Field(730, ge=0)
    stay_minutes: float = Field(20, gt=0)
    stay_radius_m: float = Field(200, gt=0)
    activities_file: Annotated[Path | None, _Unset] = None
    recompute_minutes: float = Field(60, ge=0)
    worker_processes: int = Field(min(max(os.cpu_count() or 2, 2), 4), ge=1)

    tile_url: str = OPENSTREETMAP_TILES
    tile_attribution: str = "© OpenStreetMap contributors"
    routing_urls: Annotated[
        dict[Literal["walk", "bike", "drive"], _HttpUrl], NoDecode, BeforeValidator(_pairs)
    ] = {}
    photo_hosts: _Words = []
    cors_origins: _Words = []

    requests_per_minute: int = Field(6000, ge=0)
    max_upload_mb: int = Field(4096, ge=1)
    max_unpacked_mb: int = Field(65_536, ge=1)
    log_level: Literal["debug", "info", "warning", "error"] = "info"


@cache
def settings() -> Settings:
    """This process's settings. After changing the environment, call `settings.cache_clear()`."""
    try:
        return Settings()
    except ValidationError as error:
        faults = (f"TRODDEN_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise InvalidInput("; ".join(faults)) from None
