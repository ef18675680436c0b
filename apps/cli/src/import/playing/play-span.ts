import { at, getOrCreate } from '@linepulse/base';
import type { Config } from '@linepulse/config';
import { Commit } from '@linepulse/engine';
import { diffMessage, type FeedState, formatNamed, newFeedState } from '@linepulse/formats';
import type { Stretch } from '@linepulse/observing';
import { type DifferStep, networkKeys, type Output, tablesOf } from '@linepulse/pipeline';
import { DIFFER_STAGES, SHARD_STAGES, STATISTICS } from '@linepulse/statistics';
import type { Database } from '@linepulse/store';
import type { Timetable } from '@linepulse/timetable';
import { type Calendar, timetableFinder } from '../calendar.ts';
import { readWhole } from '../finding/places.ts';
import { RUN_OUT_SECONDS, type Span } from './spans.ts';

/** What all the spans of an import share. */
export interface Setting {
  config: Config;
  network: string;
  feedOrder: string[];
  calendar: Calendar;
  /** Time that other feeds have given the history. */
  taken: Record<'live' | 'any', Stretch[]>;
}

export interface Surroundings {
  db: Database;
  timetablesWith(ids: string[]): Promise<Timetable[]>;
  onPlayed(bytes: number): void;
}

/** Waking the main thread costs as much as a small body. */
const BODIES_PER_REPORT = 10;

const overlaps = (stretches: Stretch[], time: number, seconds: number) =>
  stretches.some(([since, until]) => since < time + seconds && time <= until);

/** A differ for each feed and one shard, with their state in memory and no queue between them. */
export async function playSpan(span: Span, setting: Setting, { db, timetablesWith, onPlayed }: Surroundings) {
  const { config, network, feedOrder, calendar, taken } = setting;
  const { timeZone } = calendar;
  const runtime = { config, db, clock: Date.now, timetables: { stillStored: timetablesWith } };
  const gatherings = new Map(
    STATISTICS.map(({ name, writer }) => [name, writer.gather({ runtime, network, timeZone, feedOrder })]),
  );
  const keep: Output['keep'] = (kind, rows, time, seconds = 0) => {
    const isTaken = overlaps(seconds > 0 ? taken.any : taken.live, time, seconds);
    if (time >= span.from && time < span.to && !isTaken) gatherings.get(kind)?.add(rows);
  };
  const keys = networkKeys('import', network);
  const shard = tablesOf(SHARD_STAGES);
  const differs = new Map<string, FeedState>();

  async function step(feed: string, entry: DifferStep['entry'], inUse: Timetable[]): Promise<void> {
    // What a statistic writes to Redis is for the live views, and is dropped.
    const output: Output = { commit: new Commit(), keys, keep, send() {} };
    const state = getOrCreate(differs, feed, () => Object.assign(newFeedState(), tablesOf(DIFFER_STAGES)));
    const begun = DIFFER_STAGES.map((stage) => stage.begin(state, { feed, entry, published: state, output }));
    const diffs = diffMessage(state, entry.message, { ...config.pipeline, shards: 1, timetables: inUse });
    for (const end of begun) end(diffs);
    const header = { id: '0-1', feed, windowSeconds: config.pipeline.windowSeconds, receivedAtMs: entry.receivedAtMs };
    for (const { publication } of diffs) {
      const changes = { ...header, ...publication, trace: null };
      for (const stage of SHARD_STAGES) {
        const taking = stage.begin(shard, { runtime, network, shard: 0, inUse, timeZone, feedOrder, output });
        await taking.take(changes);
        taking.end?.();
      }
    }
  }

  const idsOf = timetableFinder(calendar);
  const readers = new Map<string, ReturnType<ReturnType<typeof formatNamed>['archiveReader']>>();
  let inUse: Timetable[] = [];
  let untoldBytes = 0;
  for (const [index, body] of span.bodies.entries()) {
    const { feed, format, time, receivedAtMs, place } = body;
    inUse = await timetablesWith(idsOf(body));
    const read = getOrCreate(readers, `${format} ${feed}`, () => formatNamed(format).archiveReader(timeZone));
    await step(feed, { ...read({ gzipped: readWhole(place), time }, inUse), receivedAtMs }, inUse);
    for (const gathering of gatherings.values()) await gathering.store(false);
    untoldBytes += place.length;
    if ((span.bodies.length - 1 - index) % BODIES_PER_REPORT > 0) continue;
    onPlayed(untoldBytes);
    untoldBytes = 0;
  }
  // Where another span follows, the end falls in its time: it closes this one's windows, and cuts no trip short.
  const time = Number.isFinite(span.to) ? span.to + RUN_OUT_SECONDS : at(span.bodies, span.bodies.length - 1).time;
  for (const feed of feedOrder.filter((id) => differs.has(id))) {
    await step(feed, { message: { type: 'end', time, retire: false }, receivedAtMs: time * 1000 }, inUse);
  }
  for (const gathering of gatherings.values()) await gathering.store(true);
}
