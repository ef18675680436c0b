import type { Database } from '@linepulse/store';

export async function loadHolidays(db: Database, network: string): Promise<string[]> {
  const [noted] = await db.query<{ dates: string[] }>('SELECT dates FROM network_holidays WHERE network = $1', [
    network,
  ]);
  return noted?.dates ?? [];
}

/** So that `report`, which has no config, gives the same kinds of day as the API. */
export async function noteHolidays(db: Database, network: string, dates: readonly string[]): Promise<void> {
  await db.query(
    `INSERT INTO network_holidays AS noted VALUES ($1, $2)
     ON CONFLICT (network) DO UPDATE SET dates = excluded.dates WHERE noted.dates <> excluded.dates`,
    [network, dates],
  );
}
