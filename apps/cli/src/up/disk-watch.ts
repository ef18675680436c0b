import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { every, type Running } from '@linepulse/engine';
import { isRedisConnected, type Runtime, type StorageStatus, writeStorageFact } from '@linepulse/pipeline';
import { diskShortage, LOOK_AT_DISK_EVERY_MS, shortageInWords } from '@linepulse/services';

/** A data directory that has yet to be made will lie on the disk of this folder. */
export const nearestFolder = (path: string): string => (existsSync(path) ? path : nearestFolder(dirname(path)));

/** Pauses the sources before the embedded services find their disk full, and lets them go on when there is room. */
export async function watchDisk(runtime: Runtime, shortageOf = diskShortage): Promise<Running> {
  const { broker, dataDir, clock, log } = runtime;
  let pause: StorageStatus['diskPause'] = null;
  let isTold = false;
  return every(LOOK_AT_DISK_EVERY_MS, 'Watching the disk', log, async () => {
    const shortage = await shortageOf(dataDir, pause !== null);
    if (shortage && !pause) log.warn(shortageInWords(dataDir, shortage));
    if (pause && !shortage) log.info('The disk has room again, and the feeds go on');
    if (pause || shortage) isTold = false;
    pause = shortage && { ...shortage, sinceMs: pause?.sinceMs ?? clock() };
    if (isTold || !isRedisConnected(runtime)) return;
    // A Redis whose disk is quite full takes no write: neither this one nor a source's.
    isTold = await writeStorageFact(broker, 'diskPause', pause).then(
      () => true,
      () => false,
    );
  });
}
