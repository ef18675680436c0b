import { storeVisitBatches } from '@linepulse/statistics/visits';
import type { DatabaseUpgrade, Transactions } from '@linepulse/store';
import { readVisitsLoad } from './redis-3/loads.ts';

/** Merges the visits that were waiting in a database of format 9. Migration 010 sets them aside, if there are any. */
export const upgradeDatabase9: DatabaseUpgrade = async (query) => {
  if ((await query("SELECT WHERE to_regclass('visits_of_format_9') IS NOT NULL")).length === 0) return;
  const db: Transactions = { transaction: (work) => work(query) };
  const networks = await query<{ network: string; writtenAt: Date; loads: Buffer[] }>(
    'SELECT network, max(written_at) AS "writtenAt", array_agg(news) AS loads FROM visits_of_format_9 GROUP BY network',
  );
  for (const { network, writtenAt, loads } of networks) {
    await storeVisitBatches(db, network, loads.map(readVisitsLoad), writtenAt.getTime());
  }
  await query('DROP TABLE visits_of_format_9');
};
