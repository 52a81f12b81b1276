"""The lookups' peer: a FastAPI route with one indexed PostGIS box query, and nothing else."""

import os

from fastapi import FastAPI, Response
from psycopg2.pool import ThreadedConnectionPool

_QUERY = """
    SELECT json_build_object('type', 'FeatureCollection', 'features', json_agg(feature))::text
    FROM (
        SELECT ST_AsGeoJSON(locations.*, 'position', 6, id_column => 'id')::json AS feature
        FROM (
            SELECT id, position, name, category, place, level, parent, visitors, visits,
                   typical_stay_minutes, radius_m, interest
            FROM locations
            WHERE level = 5 AND position && ST_MakeEnvelope(%s, %s, %s, %s, 4326)
            ORDER BY interest DESC LIMIT %s
        ) locations
    ) top
"""

app = FastAPI()
pool = ThreadedConnectionPool(16, 40, os.environ["TRODDEN_DATABASE_URL"])


@app.get("/locations")
def locations(bbox: str, limit: int = 10) -> Response:
    connection = pool.getconn()
    try:
        connection.autocommit = True
        with connection.cursor() as cursor:
            cursor.execute(_QUERY, [*map(float, bbox.split(",")), limit])
            return Response(cursor.fetchone()[0], media_type="application/json")
    finally:
        pool.putconn(connection)
