import { InputError } from '@linepulse/base';
import pg from 'pg';

/** Runs one statement. Values always go in `parameters`, never into the text. */
export type Query = <Row = unknown>(sql: string, parameters?: unknown[]) => Promise<Row[]>;

// Not `linepulse`: a schema with a user's name comes first on that user's search path, and would hide their tables.
const OWN = 'linepulse_data';
const MAX_NAME_BYTES = 63;

export const quoted = pg.escapeIdentifier;

/** Where an installation lies. Each schema that a search path can lead to has an installation of its own. */
export interface Schemas {
  /** The schema on the user's search path, in which people find the documented views. */
  home: string;
  /** Where the tables are, or will be made. It is `home` for a user who may not have a schema. */
  own: string;
  /** The schema that the tables could be moved to, if they lie in `home`. */
  vacant: string | null;
  /** Whether this user may create tables in `own`. */
  mayCreate: boolean;
}

const ownOf = (home: string) => (home === 'public' ? OWN : `${OWN}_${home}`);
const homeOf = (schema: string) => (schema === OWN ? 'public' : schema.replace(new RegExp(`^${OWN}_`), ''));

/** It must run before the transaction's search path is changed. */
export async function findSchemas(query: Query): Promise<Schemas> {
  const rows = await query<{ name: string; place: number | null; isUsed: boolean; mayCreate: boolean }>(
    `SELECT nspname AS name, array_position(current_schemas(false), nspname) AS place,
       has_schema_privilege(oid, 'CREATE') AS "mayCreate",
       EXISTS (
         SELECT FROM pg_class WHERE relnamespace = pg_namespace.oid AND relname = 'linepulse_migrations' AND relkind = 'r'
       ) AS "isUsed"
     FROM pg_namespace ORDER BY place`,
  );
  const schemas = new Map(rows.map((row) => [row.name, row]));
  const isUsed = (name: string) => schemas.get(name)?.isUsed;
  const homes = rows.filter(({ place }) => place !== null).map(({ name }) => homeOf(name));
  const home = homes.find((name) => isUsed(name) || isUsed(ownOf(name))) ?? homes[0];
  if (home === undefined) {
    const message = "No schema on the database user's search_path exists and is open to it.";
    throw new InputError('no-schema', message, 'Create the schema, and grant the user USAGE and CREATE on it.');
  }

  const wanted = ownOf(home);
  const mayHaveIt =
    Buffer.byteLength(wanted) <= MAX_NAME_BYTES &&
    (schemas.get(wanted)?.mayCreate ??
      (await query("SELECT WHERE has_database_privilege(current_database(), 'CREATE')")).length > 0);
  if (!isUsed(home) && (isUsed(wanted) || mayHaveIt)) return { home, own: wanted, vacant: null, mayCreate: mayHaveIt };
  const vacant = mayHaveIt && !isUsed(wanted) ? wanted : null;
  return { home, own: home, vacant, mayCreate: schemas.get(home)?.mayCreate ?? false };
}

/** It lasts for one transaction, as a pooler may give the next to another session. */
export const searchOnly = (...schemas: string[]): string => `SET LOCAL search_path = ${schemas.map(quoted).join(', ')}`;

/** Whoever may look into `home` may look into the new schema. What they may read there is granted table by table. */
export async function createSchema(query: Query, name: string, home: string): Promise<void> {
  if ((await query('SELECT FROM pg_namespace WHERE nspname = $1', [name])).length > 0) return;
  await query(`CREATE SCHEMA ${quoted(name)}`);
  const users = await query<{ role: string }>(
    `SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role
     FROM pg_namespace, aclexplode(nspacl) WHERE nspname = $1 AND privilege_type = 'USAGE'`,
    [home],
  );
  for (const { role } of users) await query(`GRANT USAGE ON SCHEMA ${quoted(name)} TO ${role}`);
}
