"""Tracks become TWKB, and legs become rows."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    # A line needs two vertices, so a lone fix had been doubled.
    op.execute("""
        DROP INDEX idx_tracks_path;
        ALTER TABLE tracks ALTER path TYPE bytea USING ST_AsTWKB(
            CASE fixes WHEN 1 THEN ST_Multi(ST_StartPoint(path)) ELSE ST_Points(path) END, 7, 0, 6
        );
        ALTER TABLE tracks RENAME path TO points;
        ALTER TABLE tracks ALTER points SET STORAGE EXTERNAL, ALTER accuracy_m SET COMPRESSION lz4;
    """)
    # The next recompute traces everyone again.
    op.execute("""
        TRUNCATE traces;
        ALTER TABLE traces DROP legs, ALTER cells SET STORAGE EXTERNAL;
        CREATE TABLE legs (
            user_id INTEGER NOT NULL REFERENCES users (id) ON DELETE CASCADE,
            depart TIMESTAMP WITH TIME ZONE NOT NULL,
            arrive TIMESTAMP WITH TIME ZONE NOT NULL,
            direct_m DOUBLE PRECISION NOT NULL,
            path_m DOUBLE PRECISION NOT NULL,
            mode TEXT NOT NULL
        );
        CREATE INDEX ix_legs_user_id ON legs (user_id);
    """)
    # The stages differ, so a recompute that was under way starts over.
    op.execute("""
        WITH again AS (
            UPDATE jobs SET stage = NULL, progress = 0, result = NULL
            WHERE kind = 'recompute' AND status = 'running' RETURNING id
        ),
        dropped_steps AS (DELETE FROM steps WHERE job_id IN (SELECT id FROM again)),
        dropped_files AS (DELETE FROM job_files WHERE job_id IN (SELECT id FROM again))
        INSERT INTO steps (job_id, stage, share, sent_at) SELECT id, -1, 0, now() FROM again;
    """)
