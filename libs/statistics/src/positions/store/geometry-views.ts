import type { Database } from '@linepulse/store';

// Not a migration, as PostGIS may be installed at any time. QGIS needs a unique integer and a typed geometry.
const ADD_VIEWS = `
DO $$ DECLARE wanted text[]; present text[]; BEGIN
  SELECT array_agg(quote_ident(attname) ORDER BY attnum) INTO wanted FROM pg_attribute WHERE attrelid = 'positions'::regclass;
  SELECT array_agg(attname) INTO present FROM pg_attribute WHERE attrelid = to_regclass('position_points');
  IF cardinality(present) > cardinality(wanted) THEN RETURN; END IF;
  IF NOT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'postgis') THEN RETURN; END IF;
  EXECUTE format('CREATE EXTENSION IF NOT EXISTS postgis SCHEMA %I', current_setting('linepulse.home'));
  PERFORM set_config('search_path', current_setting('search_path') || ', ' || extnamespace::regnamespace, true)
  FROM pg_extension WHERE extname = 'postgis';

  -- A view can gain columns only at its end, so geom stays behind the first thirteen.
  EXECUTE format('CREATE OR REPLACE VIEW position_points AS SELECT %s FROM positions', array_to_string(
    wanted[:13] || 'ST_SetSRID(ST_MakePoint(lon, lat), 4326)::geometry(Point, 4326) AS geom'::text || wanted[14:], ', '
  ));

  CREATE OR REPLACE VIEW position_paths AS
  SELECT min(id) AS id, network, feed, vehicle, line, trip_key, min(time) AS first_time, max(time) AS last_time,
    avg(delay)::float8 AS mean_delay, ST_MakeLine(geom ORDER BY time)::geometry(LineString, 4326) AS geom
  FROM position_points GROUP BY network, feed, vehicle, line, trip_key HAVING count(*) > 1;
EXCEPTION WHEN insufficient_privilege THEN NULL;
END $$`;

const COUNT_COLUMNS =
  "SELECT count(*) FROM pg_attribute WHERE attrelid = to_regclass(format('%I.position_points', $1::text))";

/** Adds the views for GIS programs, or their new columns, if the database has PostGIS or this user may add it. */
export function addGeometryViews(db: Database): Promise<void> {
  return db.changeViews(async (query, { home, own }) => {
    const countColumns = async () => (await query<{ count: string }>(COUNT_COLUMNS, [own]))[0]?.count;
    const before = await countColumns();
    // PostGIS is for everyone, so it goes where their search path leads.
    await query("SELECT set_config('linepulse.home', $1, true)", [home]);
    await query(ADD_VIEWS);
    return (await countColumns()) !== before;
  });
}
