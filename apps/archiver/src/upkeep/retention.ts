import { knownNetworks, type Runtime, type StoredHistory } from '@linepulse/pipeline';
import { storedNetworks } from '@linepulse/statistics/visits';

/**
 * Notes this installation's retention for its networks. One that it no longer lists keeps its last setting, or gets
 * today's if an earlier release left it none.
 */
export async function noteRetention({ broker, config, db, embedded }: Runtime): Promise<void> {
  const note = (networks: string[], onConflict: string) =>
    db.query(
      `INSERT INTO network_retention AS noted SELECT DISTINCT unnest($1::text[]), $2::jsonb ORDER BY 1
       ON CONFLICT (network) DO ${onConflict}`,
      [networks, JSON.stringify(config.retention)],
    );
  const listed = config.networks.map(({ id }) => id);
  await note(listed, 'UPDATE SET seconds = excluded.seconds WHERE noted.seconds <> excluded.seconds');
  const inOwnDatabase = embedded?.database ? await storedNetworks(db) : [];
  await note([...(await knownNetworks(broker, [])), ...inOwnDatabase], 'NOTHING');
}

/** Deletes some expired rows, each network's by the setting noted for it, and says whether there were any. */
export async function expireSome({ db, clock }: Runtime, { retention, deleteSome }: StoredHistory): Promise<boolean> {
  const settings = await db.query<{ seconds: number; networks: string[] }>(
    `SELECT (seconds ->> $1::text)::float8 AS seconds, array_agg(network) AS networks
     FROM network_retention WHERE seconds ->> $1::text IS NOT NULL GROUP BY 1`,
    [retention],
  );
  for (const { seconds, networks } of settings) {
    if (await deleteSome(db, clock() - seconds * 1000, networks)) return true;
  }
  return false;
}
