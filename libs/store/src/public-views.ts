import { at } from '@linepulse/base';
import pg from 'pg';
import { type Query, quoted, type Schemas } from './schemas.ts';

const GEOMETRY_VIEWS = ['position_points', 'position_paths'];

/**
 * Each of these has a thin view of the same name in the home schema. That one is never dropped, so grants and users'
 * own views last, whatever a migration does to the real one. A view stands after those that it reads.
 */
export const PUBLIC_VIEWS = [
  'delay_windows',
  'observed_visits',
  'stop_visits',
  'trips',
  'positions',
  ...GEOMETRY_VIEWS,
];
// An earlier release looks for its format here, and so refuses the database in plain words.
const PUBLISHED = [...PUBLIC_VIEWS, 'linepulse_migrations'];
const MARK = 'Linepulse keeps this view up to date.';

interface Relation {
  name: string;
  isMarked: boolean;
  columns: { name: string; type: string; collation: string | null }[];
}

async function relationsIn(query: Query, schema: string): Promise<Map<string, Relation>> {
  const rows = await query<Relation>(
    `SELECT relname AS name, strpos(coalesce(obj_description(pg_class.oid, 'pg_class'), ''), $3) > 0 AS "isMarked",
       (SELECT coalesce(json_agg(json_build_object(
          'name', attname, 'type', format_type(atttypid, atttypmod), 'collation', nullif(attcollation, 0)::regcollation::text
        ) ORDER BY attnum), '[]') FROM pg_attribute WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped) AS columns
     FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace WHERE nspname = $1 AND relname = ANY ($2)`,
    [schema, PUBLISHED, MARK],
  );
  return new Map(rows.map((row) => [row.name, row]));
}

/** A view may only gain columns at its end, so those that it has keep their place and type. */
function definition(schema: string, thin: Relation, real?: Relation, own = ''): string {
  const has = (relation: Relation | undefined, column: string) => relation?.columns.some(({ name }) => name === column);
  const columns = [...thin.columns, ...(real?.columns.filter(({ name }) => !has(thin, name)) ?? [])].map(
    ({ name, type, collation }) => {
      const source = real?.columns.find((column) => column.name === name);
      if (source?.type === type && source.collation === collation) return quoted(name);
      return `${source ? quoted(name) : 'NULL'}::${type} ${collation ? `COLLATE ${collation}` : ''} AS ${quoted(name)}`;
    },
  );
  const from = real ? `FROM ${quoted(own)}.${real.name}` : 'WHERE false';
  return `CREATE OR REPLACE VIEW ${quoted(schema)}.${thin.name} AS SELECT ${columns.join(', ')} ${from}`;
}

/** Claims a view in the home schema as one of the thin ones. */
export async function markAsThin(query: Query, home: string, name: string): Promise<void> {
  const view = `${quoted(home)}.${name}`;
  const [row] = await query<{ comment: string }>(
    "SELECT concat_ws(' ', obj_description($1::regclass, 'pg_class'), $2::text) AS comment",
    [view, MARK],
  );
  await query(`COMMENT ON VIEW ${view} IS ${pg.escapeLiteral(row?.comment ?? MARK)}`);
}

/** Lets `change` drop and replace the real views, as nothing that migrations do not know of reads them meanwhile. */
export async function withViewsDetached(query: Query, schemas: Schemas, change: () => Promise<unknown>): Promise<void> {
  const { home, own } = schemas;
  const restorations: string[] = [];
  if (home !== own) {
    for (const thin of (await relationsIn(query, home)).values())
      if (thin.isMarked) await query(definition(home, thin));
    for (const real of (await relationsIn(query, own)).values()) {
      if (!GEOMETRY_VIEWS.includes(real.name)) continue;
      const rows = await query<{ text: string }>('SELECT pg_get_viewdef($1::regclass) AS text', [real.name]);
      restorations.push(`CREATE OR REPLACE VIEW ${real.name} AS ${at(rows, 0).text}`);
      await query(definition(own, real));
    }
  }
  await change();
  for (const statement of restorations) await query(statement);
  await publishViews(query, schemas, 'all');
}

/** Brings the thin views in line with the real ones. A name that someone else has taken is left to them. */
export async function publishViews(query: Query, { home, own }: Schemas, only: 'missing' | 'all'): Promise<void> {
  if (home === own || !(await mayCreateIn(query, home))) return;
  const [thins, reals] = [await relationsIn(query, home), await relationsIn(query, own)];
  for (const real of reals.values()) {
    const thin = thins.get(real.name);
    if (thin && (!thin.isMarked || only === 'missing')) continue;
    await query(definition(home, thin ?? real, real, own));
    if (!thin) await markAsThin(query, home, real.name);
  }
}

const mayCreateIn = async (query: Query, schema: string): Promise<boolean> =>
  (await query("SELECT FROM pg_namespace WHERE nspname = $1 AND has_schema_privilege(oid, 'CREATE')", [schema]))
    .length > 0;

/** The documented views that can be reached only by way of the installation's own schema. */
export async function unpublishedViews(query: Query, { home, own }: Schemas): Promise<string[]> {
  if (home === own) return [];
  const [thins, reals] = [await relationsIn(query, home), await relationsIn(query, own)];
  return PUBLIC_VIEWS.filter((name) => (thins.has(name) ? !thins.get(name)?.isMarked : reals.has(name)));
}
