import { markAsThin, PUBLIC_VIEWS } from './public-views.ts';
import { createSchema, type Query, quoted, searchOnly } from './schemas.ts';

/** The last format whose tables lay among the user's own. */
export const FORMAT_WITHOUT_SCHEMA = 9;

const RELATIONS = `linepulse_migrations window_spans window_cells timetable_parts timetable_releases observed_trips
  observed_days arriving_positions settled_positions packed_positions feed_quality feed_watches feed_lines
  punctuality_days punctuality_scorecards punctuality_totals arriving_visits`.split(/\s+/);
const FUNCTIONS = ['linepulse_int16(bytea, integer)', 'linepulse_int32(bytea, integer)'];

/**
 * A migration that SQL files cannot make, as the schemas' names vary. No row is copied. The documented views stay,
 * with their grants and whatever is built on them, and become the thin ones.
 */
export async function moveToOwnSchema(query: Query, home: string, own: string): Promise<void> {
  // The geometry views are there only with PostGIS, so without it their names may be someone else's.
  const views = await query<{ name: string; definition: string }>(
    `SELECT name, pg_get_viewdef(oid) AS definition
     FROM unnest($1::text[]) WITH ORDINALITY AS wanted (name, place) JOIN pg_class ON oid = to_regclass(name)
     WHERE relkind = 'v' AND (name NOT LIKE 'position\\_%' OR (
       SELECT count(*) = 3 FROM pg_attribute WHERE attrelid = oid AND attname IN ('network', 'trip_key', 'geom')
     )) ORDER BY place`,
    [PUBLIC_VIEWS],
  );
  const partitions = await query<{ name: string }>(
    "SELECT inhrelid::regclass::text AS name FROM pg_inherits WHERE inhparent = 'settled_positions'::regclass",
  );
  await createSchema(query, own, home);
  for (const name of [...RELATIONS, ...partitions.map(({ name }) => name)]) {
    await query(`ALTER TABLE ${name} SET SCHEMA ${quoted(own)}`);
  }
  for (const name of FUNCTIONS) await query(`ALTER FUNCTION ${name} SET SCHEMA ${quoted(own)}`);

  await query(searchOnly(own, home));
  for (const { name, definition } of views) {
    await query(`CREATE VIEW ${name} AS ${definition}`);
    await copyReaders(query, `${quoted(home)}.${name}`, name);
    await markAsThin(query, home, name);
  }
}

async function copyReaders(query: Query, from: string, to: string): Promise<void> {
  const readers = await query<{ role: string }>(
    `SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role
     FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))) WHERE oid = $1::regclass AND privilege_type = 'SELECT'`,
    [from],
  );
  for (const { role } of readers) await query(`GRANT SELECT ON ${to} TO ${role}`);
}
