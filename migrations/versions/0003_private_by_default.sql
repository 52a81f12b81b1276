ALTER TABLE users ADD signed_up BOOLEAN DEFAULT 'false' NOT NULL, ADD screened_version BIGINT;
ALTER TABLE imports ADD shared BOOLEAN DEFAULT 'false' NOT NULL;
ALTER TABLE visits
    ADD share_authority SMALLINT DEFAULT '0' NOT NULL,
    ADD withheld BOOLEAN DEFAULT 'false' NOT NULL,
    ADD duplicate_of BIGINT;

CREATE TABLE deleted_users (digest BYTEA PRIMARY KEY);

CREATE TABLE endpoints (
    user_id INTEGER NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    time TIMESTAMP WITH TIME ZONE NOT NULL,
    lon DOUBLE PRECISION NOT NULL,
    lat DOUBLE PRECISION NOT NULL
);
CREATE INDEX ix_endpoints_user_id ON endpoints (user_id);

CREATE TABLE withdrawals (
    content_key UUID NOT NULL,
    authority SMALLINT NOT NULL,
    user_id INTEGER REFERENCES users (id) ON DELETE CASCADE,
    import_id BIGINT REFERENCES imports (id) ON DELETE CASCADE
);
CREATE INDEX ix_withdrawals_content_key ON withdrawals (content_key);
CREATE INDEX ix_withdrawals_user_id ON withdrawals (user_id);
CREATE INDEX ix_withdrawals_import_id ON withdrawals (import_id);

-- A tip without what changes when it passes through an export or a spreadsheet.
CREATE OR REPLACE FUNCTION canonical_tip(tip text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT regexp_replace(lower(normalize(tip, NFKC)), '<br\s*/?>|[\s'']', '', 'g')
$$;

-- The identities of a visit's tip and photo. Two rows hold the same item if any key is equal, so
-- an item is still recognised after a change of time zone, of datum or of either prefix.
CREATE OR REPLACE FUNCTION content_keys(
    user_id integer, visited_at timestamptz, lon float8, lat float8, place text,
    tip text, photo_url text, thumbnail bytea
) RETURNS SETOF uuid LANGUAGE sql STABLE AS $$
    SELECT md5(identity)::uuid
    FROM
        (
            SELECT
                concat('user ', user_id) AS author,
                ' tip ' || md5(canonical_tip(tip)) AS tip_digest,
                ' photo ' || md5(thumbnail) AS photo_digest,
                ' time ' || round(date_part('epoch', visited_at))::bigint AS at_time,
                ' position ' || round(lon * 1e5) || ' ' || round(lat * 1e5) AS at_position,
                ' place ' || place AS at_place
            OFFSET 0
        ) AS parts,
        unnest(ARRAY[
            author || tip_digest || at_time,
            author || tip_digest || at_position,
            author || tip_digest || at_place,
            author || ' link ' || photo_url,
            CASE WHEN thumbnail IS NOT NULL THEN author || ' photo' || at_time END,
            author || photo_digest || coalesce(at_position, at_place),
            coalesce(photo_digest, ' link ' || photo_url, tip_digest) || at_time
                || coalesce(at_position, at_place)
        ]) AS identity
    WHERE identity IS NOT NULL
$$;

UPDATE users SET signed_up = true
WHERE app_key_id IS NOT NULL
    OR id IN (SELECT user_id FROM keys)
    OR id IN (SELECT user_id FROM sources WHERE NOT by_admin);

-- The authorities are those of `app.store.sharing.Authority`: 0 admin, 1 owner, 2 item.
UPDATE visits SET share_authority = 2 WHERE shared AND source_id IS NULL;
UPDATE visits SET share_authority = 1
WHERE shared AND source_id IN (SELECT id FROM sources WHERE NOT by_admin);

-- An unshared item was hidden by its author if it was posted, or if others of its file are shared.
-- Otherwise its whole import may have been private, which `PATCH /imports/{id}` can change.
INSERT INTO withdrawals (content_key, authority, user_id)
SELECT DISTINCT
    content_key,
    CASE WHEN source_id IS NULL OR source_id IN (SELECT DISTINCT source_id FROM visits WHERE shared)
        THEN 2 ELSE 0 END,
    user_id
FROM visits, content_keys(user_id, time, lon, lat, place, text, photo_url, thumbnail) AS content_key
WHERE NOT shared AND num_nonnulls(text, photo_url, thumbnail) > 0;

-- Swarm's privacy marks were not stored, so any stored shout may have had one.
INSERT INTO withdrawals (content_key, authority, user_id, import_id)
SELECT DISTINCT content_key, 2, visits.user_id, imports.id
FROM imports
    JOIN import_sources ON import_id = imports.id
    JOIN visits USING (source_id),
    content_keys(visits.user_id, time, lon, lat, place, text, NULL, NULL) AS content_key
WHERE report -> 'files' ? 'Swarm' AND text IS NOT NULL;

ANALYZE withdrawals;
UPDATE visits SET shared = false, share_authority = 0
WHERE shared AND share_authority < 2 AND (
    source_id IN (SELECT id FROM sources WHERE by_admin AND user_id IS NOT NULL)
    OR EXISTS (
        SELECT FROM withdrawals
            JOIN content_keys(visits.user_id, time, lon, lat, place, text, photo_url, thumbnail)
                AS own_key ON own_key = content_key
    )
);

UPDATE imports SET shared = true
WHERE id IN (SELECT import_id FROM import_sources JOIN visits USING (source_id) WHERE visits.shared);

-- Tips with an author are screened by the next recompute.
UPDATE visits SET withheld = true
WHERE user_id IS NULL
    AND coalesce(category, name) ~* '^(my |our |inferred.)?(home|work|workplace)( \(private\))?$';

UPDATE visits SET duplicate_of = copies.first_id
FROM (
    SELECT id, first_value(id) OVER (
        PARTITION BY user_id, time, lon, lat, place, canonical_tip(text), photo_url, thumbnail IS NULL
        ORDER BY shared DESC, share_authority DESC, id
    ) AS first_id
    FROM visits WHERE user_id IS NOT NULL
) AS copies
WHERE visits.id = copies.id AND copies.first_id <> copies.id;

-- An admin's upload was shared unless it said otherwise.
UPDATE jobs SET params = jsonb_set(params, '{terms,shared}', 'false')
WHERE kind = 'import' AND status IN ('queued', 'running') AND params #> '{terms,by_admin}' = 'true';

-- Earlier builds can hold homes and sensitive places, so the next one erases their positions.
UPDATE install SET erased_version = erased_version + 1;

-- A recompute that was under way starts over.
WITH restarted AS (
    UPDATE jobs SET stage = NULL, progress = 0, result = NULL
    WHERE kind = 'recompute' AND status = 'running' RETURNING id
),
dropped_steps AS (DELETE FROM steps WHERE job_id IN (SELECT id FROM restarted)),
dropped_files AS (DELETE FROM job_files WHERE job_id IN (SELECT id FROM restarted))
INSERT INTO steps (job_id, stage, share, sent_at) SELECT id, -1, 0, now() FROM restarted;
