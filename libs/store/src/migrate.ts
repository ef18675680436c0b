import { fileURLToPath } from 'node:url';
import { InputError } from '@linepulse/base';
import Postgrator from 'postgrator';
import { FORMAT_WITHOUT_SCHEMA, moveToOwnSchema } from './move-to-own-schema.ts';
import { publishViews, withViewsDetached } from './public-views.ts';
import { createSchema, findSchemas, type Query, type Schemas, searchOnly } from './schemas.ts';

const FOLDER = fileURLToPath(new URL('../../../libs/store/migrations', import.meta.url));
const NAME_IS_TAKEN = '42P07';

export const LOCK_SCHEMA = "SELECT pg_advisory_xact_lock(hashtext('linepulse migrations'))";

// Postgrator would make it, but takes one in any schema for ours.
const CREATE_VERSIONS = `
  CREATE TABLE linepulse_migrations (version bigint PRIMARY KEY, name text, md5 text, run_at timestamptz);
  INSERT INTO linepulse_migrations (version) VALUES (0)`;

const migratorOf = (query: Query) =>
  new Postgrator({
    driver: 'pg',
    migrationPattern: `${FOLDER.replace(/[\\*?[\]{}()!]/g, '\\$&')}/*.sql`,
    schemaTable: 'linepulse_migrations',
    newline: 'LF',
    execQuery: async (sql) => ({ rows: await query(sql) }),
  });

/** The database's format version is the number of its newest migration. One from a later release is refused. */
export async function formatsOf(query: Query): Promise<{ stored: number; known: number }> {
  const migrator = migratorOf(query);
  const isNew = (await query("SELECT WHERE to_regclass('linepulse_migrations') IS NULL")).length > 0;
  const [stored, known] = [isNew ? 0 : await migrator.getDatabaseVersion(), await migrator.getMaxVersion()];
  if (stored <= known) return { stored, known };
  const message = `The database has format ${stored}, and this Linepulse reads up to ${known}.`;
  throw new InputError('newer-format', message, 'Upgrade Linepulse, or restore a backup made by this version.');
}

/** Leaves the transaction in the installation's own schema. */
export async function migrate(query: Query): Promise<Schemas> {
  await query(LOCK_SCHEMA);
  let schemas = await findSchemas(query);
  await query(searchOnly(schemas.own));
  const { stored, known } = await formatsOf(query);
  if (stored === known) {
    if (schemas.mayCreate) await publishViews(query, schemas, 'missing');
    return schemas;
  }
  if (!schemas.mayCreate) throw needsSchema('The database user may not create tables.');

  if (stored === 0) {
    await createSchema(query, schemas.own, schemas.home);
    await query(CREATE_VERSIONS);
  } else if (stored === FORMAT_WITHOUT_SCHEMA && schemas.vacant) {
    await moveToOwnSchema(query, schemas.home, schemas.vacant);
    schemas = { ...schemas, own: schemas.vacant, vacant: null };
    await query(searchOnly(schemas.own));
  }
  await withViewsDetached(query, schemas, () => migratorOf(query).migrate()).catch((error) => {
    const isClash = error.code === NAME_IS_TAKEN && schemas.own === schemas.home;
    throw isClash ? needsSchema(`The database user may not create a schema, and ${error.message}.`) : error;
  });
  return schemas;
}

const needsSchema = (message: string) =>
  new InputError('database-rights', message, 'Run GRANT CREATE ON DATABASE for this user, or let it own the database.');
