import { fileURLToPath } from 'node:url';
import { InputError } from '@linepulse/model';
import Postgrator from 'postgrator';
import type { Query } from './database.ts';

const FOLDER = fileURLToPath(new URL('../../../libs/store/migrations', import.meta.url));

/** Applies the numbered migrations that are missing. The newest number is the database's format version. */
export async function migrate(query: Query): Promise<void> {
  await query("SELECT pg_advisory_xact_lock(hashtext('linepulse migrations'))");
  const migrator = new Postgrator({
    driver: 'pg',
    migrationPattern: `${FOLDER.replace(/[\\*?[\]{}()!]/g, '\\$&')}/*.sql`,
    schemaTable: 'linepulse_migrations',
    newline: 'LF',
    execQuery: async (sql) => ({ rows: await query(sql) }),
  });
  const [stored, known] = [await migrator.getDatabaseVersion(), await migrator.getMaxVersion()];
  if (stored > known) {
    const message = `The database has format ${stored}, and this Linepulse reads up to ${known}.`;
    throw new InputError('newer-format', message, 'Upgrade Linepulse, or restore a backup made by this version.');
  }
  if (stored < known) await migrator.migrate();
}
