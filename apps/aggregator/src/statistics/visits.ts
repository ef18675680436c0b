import { localDate } from '@linepulse/model';
import { appendToOutbox } from '@linepulse/pipeline';
import {
  hashOfLine,
  type ObserverState,
  observe,
  timetablesNeeded,
  type WatchState,
  watch,
} from '@linepulse/statistics/visits';
import type { Statistic } from './statistic.ts';

export const observeVisits: Statistic<ObserverState & WatchState> = async (state, entry, step) => {
  const { runtime, shard, keys, commit, inUse, timeZone } = step;
  const named = await runtime.timetables.stillStored([...timetablesNeeded(state, entry.feed, entry)]);
  const byId = new Map([...inUse, ...named].map((timetable) => [timetable.id, timetable]));
  const records = observe(state, entry.feed, entry, { inUse, byId, timeZone });

  // Every shard hears of every snapshot, so one speaks for all.
  const watched = watch(state, entry.feed, entry);
  const stretch = shard === 0 ? watched : null;
  const lineHashes = [...new Set(records.map(({ line }) => hashOfLine(line)))];
  if (!stretch && lineHashes.length === 0) return;
  const watches = [{ feed: entry.feed, date: localDate(entry.time, timeZone), stretch, lineHashes }];
  appendToOutbox(commit, keys, 'visits', { records, watches });
};
