import { InputError } from '@linepulse/base';
import type { Source } from '@linepulse/config';
import { DAY } from '@linepulse/model';
import type { Runtime, TimetableCheck, TimetableProgress } from '@linepulse/pipeline';
import { addRelease, deleteReleasesBefore, storeTimetable } from '@linepulse/store';
import { fingerprintOfPath, IMPORTER_EDITION, nextRelease, type Release, releasesInUse } from '@linepulse/timetable';
import { importInThread } from './import-thread.ts';
import { isOutdated, trustsValidators } from './schedule.ts';
import { digestOf, isUrl, type LocalCopy, withLocalCopy } from './source.ts';

type Imported = TimetableCheck['imported'];

export interface Refresh {
  runtime: Runtime;
  network: string;
  source: Source;
  matchedShare: number | null;
  signal: AbortSignal;
  onProgress(progress: TimetableProgress): void;
}

/** Brings a network's timetable up to date with its source. Until the last step, nothing in use changes. */
export async function refresh(task: Refresh, last: Imported): Promise<{ imported: Imported; added: Release | null }> {
  const { runtime, network, source, matchedShare, signal, onProgress } = task;
  const releases = await runtime.timetables.publish(network);
  await forgetOldReleases(task, releases);
  // The config may name another source by now, and a database restored from a backup may lack the timetable.
  const isStored = last?.source === digestOf(source) && last.timetableId === releases.at(-1)?.timetable.id;
  const known = isStored && !isOutdated(last) ? last : null;
  const fetchedAtMs = runtime.clock();
  const validators = known && trustsValidators(known.fetchedAtMs, matchedShare, fetchedAtMs) ? known.validators : null;

  return withLocalCopy(source, { validators, signal, onProgress }, async (copy) => {
    if (!copy) return { imported: known, added: null };
    const seen = { source: digestOf(source), fingerprint: copy.fingerprint, validators: copy.validators, fetchedAtMs };
    if (copy.fingerprint === known?.fingerprint) return { imported: { ...known, ...seen }, added: null };
    const { timetableId, added } = await importAndRelease(task, copy, releases);
    return { imported: { ...seen, timetableId, edition: IMPORTER_EDITION }, added };
  });
}

async function importAndRelease(task: Refresh, copy: LocalCopy, releases: Release[]) {
  const { runtime, network, source, signal, onProgress } = task;
  onProgress({ step: 'reading', fraction: 0 });
  const onFraction = (fraction: number) => onProgress({ step: 'reading', fraction });
  const { summary, bytes } = await importInThread(copy.path, onFraction, signal);
  if (!isUrl(source) && (await fingerprintOfPath(copy.path)) !== copy.fingerprint) {
    throw new InputError('timetable-changing', 'The timetable changed while it was read, and will be read again.');
  }

  const added = nextRelease(releases, summary, digestOf(source), runtime.clock());
  if (added) {
    onProgress({ step: 'storing', fraction: null });
    await storeTimetable(runtime.db, summary.id, bytes);
    // Numbered from the releases read before the download, so a check that was overtaken adds nothing.
    await addRelease(runtime.db, network, added);
    await runtime.timetables.publish(network);
  }
  return { timetableId: summary.id, added };
}

/** A timetable is kept as long as a stored visit or an archived snapshot can refer to it. */
async function forgetOldReleases({ runtime, network }: Refresh, releases: Release[]): Promise<void> {
  const { visitsSeconds, archiveSeconds } = runtime.config.retention;
  const horizonMs = runtime.clock() - (Math.max(visitsSeconds, archiveSeconds) + DAY) * 1000;
  const history = releases.filter(({ importedAtMs }) => importedAtMs <= horizonMs);
  const needed = releasesInUse(history, horizonMs).map(({ number }) => number);
  if (needed.length > 0) await deleteReleasesBefore(runtime.db, network, Math.min(...needed));
}
