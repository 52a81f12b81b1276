"""Keeps an API process's catalogue in step with the database, without a restart."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import Connection, exc

from app.published import itineraries
from app.published.build import empty_build, load_build
from app.published.catalogue import Catalogue
from app.published.experts import Experts
from app.published.overlay import Overlay, load_overlay
from app.published.tiles import MAX_ZOOM, draw_tile
from app.published.views import views_of
from app.store import builds, install
from app.store.database import OUTAGES, snapshot

_POLL_SECONDS = 0.1
_RETRY_SECONDS = 1
_UPGRADED = "Trodden was upgraded, and is working out its advice again. Come back shortly."

log = logging.getLogger(__name__)


class Library:
    """Readers take `catalogue` once a request. While the database is away, it stays as it is."""

    def __init__(self) -> None:
        self._nothing = empty_build()
        self._nothing.warm()
        draw_tile(self._nothing.paths, MAX_ZOOM, 0, 0)  # which loads the image library
        self._version: object = None
        self._refreshing = threading.Lock()
        self.catalogue = Catalogue(self._nothing, Overlay())

    @property
    def is_loaded(self) -> bool:
        return self._version is not None

    def refresh(self) -> None:
        """Catch up now. It blocks, so call it off the event loop."""
        with self._refreshing, snapshot() as connection:
            self._catch_up(connection)

    @contextmanager
    def following(self) -> Iterator[None]:
        """Load the active build, then watch for changes until the block ends."""
        stop, tried = threading.Event(), threading.Event()
        thread = threading.Thread(target=self._follow, args=[stop, tried], daemon=True)
        thread.start()
        tried.wait()
        try:
            yield
        finally:
            stop.set()

    def _follow(self, stop: threading.Event, tried: threading.Event) -> None:
        while not stop.is_set():
            try:
                with snapshot() as connection:
                    connection.detach()  # so that its announcement ends with it
                    while not stop.is_set():
                        with self._refreshing:
                            self._catch_up(connection)
                        builds.announce(connection, self.catalogue.build_id or 0)
                        connection.commit()
                        tried.set()
                        stop.wait(_POLL_SECONDS)
            except (*OUTAGES, exc.ProgrammingError):
                log.warning("The database is away, or `trodden migrate` has not been run")
            except Exception:
                log.exception("The active build could not be loaded")
            tried.set()
            stop.wait(_RETRY_SECONDS)

    def _catch_up(self, connection: Connection) -> None:
        active, state = builds.active(connection), install.get(connection)
        # The time tells apart two builds of one id, as after a restore.
        version = (active and (active.id, active.created_at), state.overlay_version, state.secret)
        if version == self._version:
            return
        catalogue = read_catalogue(connection, self.catalogue) or self._without_build(connection)
        if catalogue.build is not self.catalogue.build:
            catalogue.build.warm()
            log.info("Serving a new build", extra={"fields": {"build": catalogue.build_id}})
        catalogue.warm()
        views_of(catalogue).warm()
        catalogue.derived(Experts)
        itineraries.warm(catalogue)
        self.catalogue, self._version = catalogue, version

    def _without_build(self, connection: Connection) -> Catalogue:
        nothing = self._nothing
        if builds.newest(connection):  # of another format, which the workers are replacing
            nothing = replace(nothing, atlas=replace(nothing.atlas, why_empty=_UPGRADED))
        return Catalogue(nothing, load_overlay(connection, None))


def read_catalogue(connection: Connection, loaded: Catalogue | None = None) -> Catalogue | None:
    """The active build under its overlay. The build is not read again if it is `loaded`."""
    active = builds.active(connection)
    if active is None:
        return None
    made = (active.id, active.created_at)
    is_loaded = loaded is not None and made == (loaded.build_id, loaded.built_at)
    build = loaded.build if loaded and is_loaded else load_build(connection, active.id)
    return Catalogue(build, load_overlay(connection, active.erased_version), *made)
