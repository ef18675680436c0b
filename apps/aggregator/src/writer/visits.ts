import type { Runtime } from '@linepulse/runtime';
import { storeSightings, storeWatches } from '@linepulse/store';
import type { Sighting, Watch } from '@linepulse/visits';

export async function writeSightings({ db, config, clock }: Runtime, network: string, rows: Sighting[]): Promise<void> {
  if (config.retention.visitsSeconds > 0) await storeSightings(db, network, rows, clock());
}

export async function writeWatches({ db, config, clock }: Runtime, network: string, rows: Watch[]): Promise<void> {
  if (config.retention.visitsSeconds > 0) await storeWatches(db, network, rows, clock());
}
