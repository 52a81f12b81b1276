"""The schema. Every row about a person hangs off `users`, so deleting that row takes them all."""

from typing import Any

from sqlalchemy import (
    ARRAY,
    REAL,
    BigInteger,
    Boolean,
    Column,
    Computed,
    DateTime,
    Double,
    ForeignKey,
    Identity,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    Uuid,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.types import UserDefinedType

metadata = MetaData()
Instant = DateTime(timezone=True)


class Point(UserDefinedType[Any]):
    """Only SQL ever reads one."""

    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "geometry(POINT,4326)"


def _id(kind: type[Integer] = BigInteger) -> Column[int]:
    return Column("id", kind, Identity(), primary_key=True)


def _owner(name: str, table: str, **options: Any) -> Column[Any]:
    """A reference to the row that this one is deleted with."""
    options = {"nullable": False, "index": not options.get("primary_key"), **options}
    return Column(name, ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


def _created() -> Column[Any]:
    return Column("created_at", Instant, nullable=False, server_default=func.now())


def _flag(name: str) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default="false")


def _point(*, nullable: bool = False) -> list[Column[Any]]:
    """Plain `lon` and `lat` for bulk copies, and the geometry that PostGIS derives from them."""
    return [
        Column("lon", Double, nullable=nullable),
        Column("lat", Double, nullable=nullable),
        Column(
            "position", Point, Computed("ST_SetSRID(ST_MakePoint(lon, lat), 4326)", persisted=True)
        ),
    ]


# One row. A counter rises whenever its subject changes, so that others can notice by polling.
install = Table(
    "install",
    metadata,
    Column("id", Boolean, primary_key=True, server_default="true"),
    Column("secret", Uuid, nullable=False, server_default=func.gen_random_uuid()),
    _flag("simulated"),
    Column("overlay_version", BigInteger, nullable=False, server_default="0"),
    Column("data_version", BigInteger, nullable=False, server_default="0"),  # POIs and deletions
    Column("erased_version", BigInteger, nullable=False, server_default="0"),
    _created(),
)

users = Table(
    "users",
    metadata,
    _id(Integer),
    Column("name", Text, nullable=False, unique=True),
    Column("public_name", Text),
    Column("interests", ARRAY(Text), nullable=False, server_default="{}"),
    Column("private_zones", JSONB, nullable=False, server_default="[]"),  # lon, lat, radius_m
    Column("app_key_id", BigInteger),  # the app that signed this person up
    Column("data_version", BigInteger, nullable=False, server_default="0"),  # any change
    Column("fixes_version", BigInteger, nullable=False, server_default="0"),
    _created(),
    _flag("signed_up"),  # a key has been issued for the account, so somebody can read its data
    Column("screened_version", BigInteger),  # of the data that `visits.withheld` was set from
)

# A keyed hash of each deleted user's name, by which later imports skip their rows.
deleted_users = Table("deleted_users", metadata, Column("digest", LargeBinary, primary_key=True))

keys = Table(
    "keys",
    metadata,
    _id(),
    Column("digest", LargeBinary, nullable=False, unique=True),
    Column("hint", Text, nullable=False),  # the last characters, to tell keys apart
    Column("role", Text, nullable=False),
    _owner("user_id", "users", nullable=True),
    _created(),
)

jobs = Table(
    "jobs",
    metadata,
    _id(),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False, server_default="queued"),
    _owner("user_id", "users", nullable=True),
    Column("params", JSONB, nullable=False, server_default="{}"),
    Column("stage", Text),
    Column("progress", Double, nullable=False, server_default="0"),
    Column("result", JSONB(none_as_null=True)),
    Column("error", Text),
    _created(),
    Column("started_at", Instant),
    Column("finished_at", Instant),
)

# What is left of each job's current stage. A finished step is deleted.
steps = Table(
    "steps",
    metadata,
    _id(),
    _owner("job_id", "jobs"),
    Column("stage", SmallInteger, nullable=False),
    Column("part", JSONB(none_as_null=True)),
    Column("share", Double, nullable=False),  # of the job's progress
    Column("attempts", SmallInteger, nullable=False, server_default="0"),
    Column("sent_at", Instant),
)

# Uploads and intermediate results, in chunks. They are deleted when their job ends.
job_files = Table(
    "job_files",
    metadata,
    _owner("job_id", "jobs", primary_key=True),
    Column("name", Text, primary_key=True),
    Column("chunk", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

imports = Table(
    "imports",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),  # numbered with the jobs
    _owner("user_id", "users", nullable=True),
    Column("name", Text, nullable=False),
    Column("report", JSONB, nullable=False, server_default="{}"),
    _created(),
    _flag("shared"),
)

# A file's content is stored once, however many imports held it, and goes with the last of them.
sources = Table(
    "sources",
    metadata,
    _id(),
    Column("digest", LargeBinary, nullable=False, unique=True),  # of the bytes, owner and options
    _owner("user_id", "users", nullable=True),  # set when it is all one person's
    _flag("by_admin"),
)

import_sources = Table(
    "import_sources",
    metadata,
    _owner("import_id", "imports", primary_key=True),
    _owner("source_id", "sources", primary_key=True, index=True),
)

# Immutable runs of one device's fixes. `app/store/runs.py` describes their form.
tracks = Table(
    "tracks",
    metadata,
    _id(),
    _owner("user_id", "users"),
    _owner("source_id", "sources", nullable=True),  # null: compacted live fixes
    Column("device", Text),
    Column("fixes", Integer, nullable=False),
    Column("points", LargeBinary, nullable=False),
    Column("accuracy_m", LargeBinary),
)

live_fixes = Table(
    "live_fixes",
    metadata,
    _id(),
    _owner("user_id", "users"),
    Column("device", Text),
    Column("time", Instant, nullable=False),
    Column("lon", Double, nullable=False),
    Column("lat", Double, nullable=False),
    Column("accuracy_m", REAL),
)

visits = Table(
    "visits",
    metadata,
    _id(),
    _owner("user_id", "users", nullable=True),  # null: a bare tip
    _owner("source_id", "sources", nullable=True),  # null: posted singly
    Column("time", Instant),
    Column("end_time", Instant),
    *_point(nullable=True),
    *(Column(name, Text) for name in ("place", "name", "category", "activity", "text")),
    Column("photo_url", Text),
    Column("photos", Integer),
    Column("thumbnail", LargeBinary),
    _flag("shared"),  # it has a tip or a photo, and that may be shown
    Column("share_authority", SmallInteger, nullable=False, server_default="0"),  # who shared it
    _flag("withheld"),  # it is from a private location of its author's, so it is not shown
    Column("duplicate_of", BigInteger),  # the row that stands for this visit, if it is another
    Index("ix_visits_place", "place", postgresql_where=text("place IS NOT NULL")),
    Index("ix_visits_shared", "position", postgresql_using="gist", postgresql_where=text("shared")),
)

# Tips and photos that no import may share again. The rows outlive the visits that they match.
withdrawals = Table(
    "withdrawals",
    metadata,
    Column("content_key", Uuid(as_uuid=False), nullable=False, index=True),  # see `content_keys`
    Column("authority", SmallInteger, nullable=False),
    _owner("user_id", "users", nullable=True),
    _owner("import_id", "imports", nullable=True),  # set if that import's file marks it private
)

pois = Table(
    "pois",
    metadata,
    _id(),
    _owner("source_id", "sources"),
    Column("place", Text, index=True),
    Column("name", Text),
    Column("category", Text),
    *_point(),
    Column("radius_m", REAL),
    Column("opening_hours", Text),
    Column("notable", Boolean),
    Index("idx_pois_position", "position", postgresql_using="gist"),
)

stays = Table(
    "stays",
    metadata,
    _id(),
    _owner("user_id", "users"),
    Column("arrive", Instant, nullable=False),
    Column("leave", Instant, nullable=False),
    *_point(),
    Column("kind", Text, nullable=False),
    Column("on_foot", REAL),
    Index("idx_stays_position", "position", postgresql_using="gist"),
)

# The first and last fix of each recording.
endpoints = Table(
    "endpoints",
    metadata,
    _owner("user_id", "users"),
    Column("time", Instant, nullable=False),
    Column("lon", Double, nullable=False),
    Column("lat", Double, nullable=False),
)

# The journeys from one stay to the next that a track recorded throughout.
legs = Table(
    "legs",
    metadata,
    _owner("user_id", "users"),
    Column("depart", Instant, nullable=False),
    Column("arrive", Instant, nullable=False),
    Column("direct_m", Double, nullable=False),
    Column("path_m", Double, nullable=False),
    Column("mode", Text, nullable=False),
)

# How current a person's stays and legs are, and the cells of the map that their track crossed.
traces = Table(
    "traces",
    metadata,
    _owner("user_id", "users", primary_key=True),
    Column("fixes_version", BigInteger, nullable=False),
    Column("method", Text, nullable=False),  # the settings and code version that found them
    Column("cells", LargeBinary, nullable=False),  # little-endian int64
)

# Every location id ever given out, with an admin's corrections. It outlives the builds.
registry = Table(
    "registry",
    metadata,
    _id(),
    Column("level", SmallInteger, nullable=False),
    Column("place", Text),
    Column("lon", Double),  # null once erased
    Column("lat", Double),
    Column("radius_m", Double),
    Column("merged_into", BigInteger),
    Column("name", Text),
    Column("category", Text),
    _flag("hidden"),
)

builds = Table(
    "builds",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),  # that of its job
    _flag("active"),
    Column("format", Integer, nullable=False),
    Column("settings", JSONB, nullable=False),
    Column("summary", JSONB, nullable=False),
    Column("data_version", Text, nullable=False),
    Column("erased_version", BigInteger, nullable=False),
    _created(),
    Index("ix_builds_one_active", "active", unique=True, postgresql_where=text("active")),
)

# A build's models (scores, edges, correlations, factors), packed and cut into chunks.
build_files = Table(
    "build_files",
    metadata,
    _owner("build_id", "builds", primary_key=True),
    Column("name", Text, primary_key=True),
    Column("chunk", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# A build's mined locations as geometry, for analysts' SQL and GIS tools.
locations = Table(
    "locations",
    metadata,
    _owner("build_id", "builds", primary_key=True),
    Column("id", BigInteger, primary_key=True),
    Column("level", SmallInteger, nullable=False),
    Column("parent", BigInteger),
    *_point(),
    Column("radius_m", Double, nullable=False),
    *(Column(name, Text) for name in ("name", "category", "place")),
    Column("interest", Double, nullable=False),
    Column("visitors", Integer, nullable=False),
    Column("visits", Integer, nullable=False),
    Column("typical_stay_minutes", Double),
    Index("idx_locations_position", "position", postgresql_using="gist"),
)
