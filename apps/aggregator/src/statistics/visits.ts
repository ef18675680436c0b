import { appendToOutbox } from '@linepulse/queues';
import { networkOf } from '@linepulse/runtime';
import { type ObserverState, observe, timetablesNeeded } from '@linepulse/visits';
import type { Statistic } from './statistic.ts';

export const observeVisits: Statistic<ObserverState> = async (state, entry, { runtime, network, keys, commit }) => {
  const inUse = await runtime.timetables.inUse(network);
  const named = await Promise.all([...timetablesNeeded(state, entry)].map((id) => runtime.timetables.get(id)));
  const byId = new Map([...inUse, ...named].map((timetable) => [timetable.id, timetable]));
  const timeZone = inUse[0]?.timeZone ?? networkOf(runtime, network)?.timeZone ?? 'UTC';
  appendToOutbox(commit, keys, 'sightings', observe(state, entry.feed, entry, { inUse, byId, timeZone }));
};
