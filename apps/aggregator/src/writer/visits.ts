import type { Runtime } from '@linepulse/runtime';
import { storeSightings } from '@linepulse/store';
import type { Sighting } from '@linepulse/visits';

export async function writeSightings({ db, config, clock }: Runtime, network: string, rows: Sighting[]): Promise<void> {
  if (config.retention.visitsSeconds > 0) await storeSightings(db, network, rows, clock());
}
