import { fileURLToPath } from 'node:url';
import { InputError } from '@linepulse/base';
import Postgrator from 'postgrator';

/** Runs one statement. Values always go in `parameters`, never into the text. */
export type Query = <Row = unknown>(sql: string, parameters?: unknown[]) => Promise<Row[]>;

const FOLDER = fileURLToPath(new URL('../../../libs/store/migrations', import.meta.url));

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
  const [stored, known] = [await migrator.getDatabaseVersion(), await migrator.getMaxVersion()];
  if (stored <= known) return { stored, known };
  const message = `The database has format ${stored}, and this Linepulse reads up to ${known}.`;
  throw new InputError('newer-format', message, 'Upgrade Linepulse, or restore a backup made by this version.');
}

export async function migrate(query: Query): Promise<void> {
  await query("SELECT pg_advisory_xact_lock(hashtext('linepulse migrations'))");
  const { stored, known } = await formatsOf(query);
  if (stored < known) await migratorOf(query).migrate();
}
