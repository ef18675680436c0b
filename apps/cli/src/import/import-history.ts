import { availableParallelism } from 'node:os';
import { InputError } from '@linepulse/base';
import type { Config, NetworkConfig } from '@linepulse/config';
import { HOUR } from '@linepulse/model';
import type { Stretch } from '@linepulse/observing';
import { loadFeedRecords } from '@linepulse/statistics/visits';
import { rollUpNext } from '@linepulse/statistics/windows';
import type { Database } from '@linepulse/store';
import type { Timetable } from '@linepulse/timetable';
import { timetableFinder } from './calendar.ts';
import { feedsIn, watchedByOthers } from './feeds.ts';
import { Catalogue, type ImportInput } from './finding/catalogue.ts';
import { Spool } from './finding/places.ts';
import { cutIntoSpans, spanOf } from './playing/spans.ts';
import { startThreads, timetableLoader } from './playing/threads.ts';
import { TimetableShelf } from './timetables.ts';

type Many<Item> = Iterable<Item> | AsyncIterable<Item>;

export type ImportProgress = { step: 'finding'; files: number } | { step: 'playing'; fraction: number };

export interface Import {
  /** In any order. */
  inputs: Many<ImportInput>;
  timetables: Many<Timetable>;
  network: NetworkConfig;
  config: Config;
  db: Database;
  /** The same database, for the threads. */
  databaseUrl: string;
  /** Where it may keep a temporary file. */
  dataDir: string;
  signal: AbortSignal;
  threads?: number | undefined;
  sameCity?: boolean | undefined;
  onProgress?(progress: ImportProgress): void;
}

export type Imported = Awaited<ReturnType<typeof importHistory>>;

const sumOf = (numbers: number[]) => numbers.reduce((sum, each) => sum + each, 0);

/** Puts what feeds once gave into a network's history, as the workers would have. Doing it again changes nothing. */
export async function importHistory(job: Import) {
  const { network, db, signal, threads: threadCount = availableParallelism(), onProgress } = job;
  const done = { bytes: 0, ofBytes: 0 };
  const spool = new Spool(job.dataDir);
  const threads = startThreads(threadCount, job.databaseUrl, signal, (bytes) => {
    done.bytes += bytes;
    onProgress?.({ step: 'playing', fraction: done.bytes / done.ofBytes });
  });
  try {
    const shelf = await TimetableShelf.open(db, network, spool);
    for await (const timetable of job.timetables) await shelf.add(timetable);
    const found = new Catalogue(spool, threads.look, signal, (files) => onProgress?.({ step: 'finding', files }));
    await found.add(job.inputs);
    const archived = [...found.archived.values()].flat();
    const all = [...found.snapshots.map(({ timeMs }) => ({ time: timeMs / 1000 })), ...found.hfp.bodies, ...archived];
    if (all.length === 0) throw nothingFound(found);
    for (const id of new Set(archived.flatMap(({ timetableIds = [] }) => timetableIds))) {
      await shelf.addArchived(id, found.timetables.get(id));
    }
    shelf.timeZoneOfArchive = found.settings?.timeZone ?? null;
    if (!job.sameCity) shelf.refuseOtherCity();
    const { uncovered, ...calendar } = await shelf.settle(all);

    const stored = await loadFeedRecords(db, network.id, '19700101', '99991231');
    const [idsOf, timetablesWith] = [timetableFinder(calendar), timetableLoader(db)];
    const feeds = await feedsIn(found, stored, (body) => timetablesWith(idsOf(body)));
    const taken = watchedByOthers(feeds, stored);
    const { feeds: _feeds, timeZone: _timeZone, ...archivedPipeline } = found.settings ?? {};
    const config = {
      ...job.config,
      networks: [{ ...network, areas: null }],
      pipeline: { ...job.config.pipeline, ...archivedPipeline },
      retention: { ...job.config.retention, trailsSeconds: 0 },
    };
    const setting = { config, network: network.id, feedOrder: feeds.map(({ id }) => id), calendar, taken };
    const spans = cutIntoSpans(feeds, threadCount);
    done.ofBytes = sumOf(spans.map((span) => sumOf(spanOf(feeds, span).bodies.map(({ place }) => place.length))));
    await Promise.all(spans.map((span) => threads.run(() => ({ span: spanOf(feeds, span), setting }))));
    // Hours and days are summed now, as `up --offline` has no upkeep.
    while (await rollUpNext(db, Date.now() + HOUR * 1000)) signal.throwIfAborted();

    const summaries = feeds.map(({ id, bodies }) => {
      return { id, bodies: bodies.length, from: bodies[0]?.time ?? 0, to: bodies.at(-1)?.time ?? 0 };
    });
    const isMet = ([since, until]: Stretch) => summaries.some(({ from, to }) => since < to && from < until);
    return {
      feeds: summaries,
      repeats: all.length - sumOf(summaries.map(({ bodies }) => bodies)),
      leftOut: found.leftOut,
      timeZone: calendar.timeZone,
      hasTimetable: calendar.idsByDate.size > 0,
      uncoveredDates: uncovered,
      meetsOthers: { live: taken.live.some(isMet), any: taken.any.some(isMet) },
    };
  } finally {
    await threads.stop();
    spool.close();
  }
}

function nothingFound({ leftOut: { first } }: Catalogue): InputError {
  const example = first[0] ? ` ${first[0].name}: ${first[0].because}` : '';
  const advice = 'Give GTFS-Realtime or HFP files, or folders, tar or zip files that hold them.';
  return new InputError('empty-recording', `No snapshot was found.${example}`, advice);
}
