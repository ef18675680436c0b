import { at, getOrCreate } from '@linepulse/base';
import { serviceDayStart } from '@linepulse/model';
import type { Pattern, Timetable, TripMatch } from '@linepulse/timetable';
import type { StopUpdate } from '../decode/messages.ts';

// A call is a place in the trip's pattern: a loop calls at one stop twice.

interface PatternIndex {
  callOfSequence: Map<number, number>;
  callsOfStation: Map<string, number[]>;
}

const indexes = new WeakMap<Pattern, PatternIndex>();

function indexOf(pattern: Pattern): PatternIndex {
  let index = indexes.get(pattern);
  if (!index) {
    const callsOfStation = new Map<string, number[]>();
    for (const [call, stop] of pattern.stops.entries()) getOrCreate(callsOfStation, stop.station, () => []).push(call);
    index = { callOfSequence: new Map(pattern.sequences.map((sequence, call) => [sequence, call])), callsOfStation };
    indexes.set(pattern, index);
  }
  return index;
}

const stationOf = (timetable: Timetable, stopId: string): string => timetable.stops.get(stopId)?.station ?? stopId;

const callsAt = ({ timetable, planned }: TripMatch, stopId: string): number[] =>
  indexOf(planned.pattern).callsOfStation.get(stationOf(timetable, stopId)) ?? [];

function callBySequence({ timetable, planned }: TripMatch, update: StopUpdate, lastCall: number): number | undefined {
  const { sequence } = update;
  if (sequence === null) return undefined;
  const { pattern } = planned;
  const call =
    pattern.sequences[lastCall + 1] === sequence ? lastCall + 1 : indexOf(pattern).callOfSequence.get(sequence);
  if (call === undefined || update.isAt(pattern.stopIds[call] ?? '')) return call;
  const { stopId } = update;
  return stopId === null || pattern.stops[call]?.station === stationOf(timetable, stopId) ? call : undefined;
}

function preferring(calls: number[], isBetter: (call: number) => boolean): number[] {
  const better = calls.filter(isBetter);
  return better.length > 0 ? better : calls;
}

function callInLoop(match: TripMatch, calls: number[], update: StopUpdate, next: StopUpdate | undefined): number {
  const { timetable, planned, serviceDate } = match;
  const lastCallOfNext = (next?.stopId ? callsAt(match, next.stopId).at(-1) : undefined) ?? -1;
  const atTheVeryStop = preferring(calls, (call) => at(planned.pattern.stops, call).id === update.stopId);
  const leadingOn = preferring(atTheVeryStop, (call) => call < lastCallOfNext);
  const time = update.departureTime ?? update.arrivalTime;
  if (time === null) return at(leadingOn, 0);
  const seconds = time - serviceDayStart(serviceDate, timetable.timeZone);
  const gap = (call: number) => Math.abs(at(planned.departures, call) - seconds);
  return leadingOn.reduce((nearest, call) => (gap(call) < gap(nearest) ? call : nearest));
}

function callByStation(match: TripMatch, update: StopUpdate, next: StopUpdate | undefined, lastCall: number) {
  if (update.stopId === null) return undefined;
  const calls = callsAt(match, update.stopId);
  const ahead = (calls[0] ?? 0) > lastCall ? calls : calls.filter((call) => call > lastCall);
  return ahead.length > 1 ? callInLoop(match, ahead, update, next) : ahead[0];
}

export type StrayStop = Pick<StopUpdate, 'stopId' | 'sequence'>;

export interface MatchedStops {
  /** One place for each call of the trip. */
  updateOfCall: (StopUpdate | undefined)[];
  unmatched: StrayStop[];
}

export function matchStops(match: TripMatch, updates: StopUpdate[]): MatchedStops {
  const updateOfCall = new Array<StopUpdate | undefined>(match.planned.pattern.sequences.length);
  const unmatched: StrayStop[] = [];
  let lastCall = -1;
  let position = 0;
  for (const update of updates) {
    position++;
    const call = callBySequence(match, update, lastCall) ?? callByStation(match, update, updates[position], lastCall);
    if (call === undefined) {
      unmatched.push({ stopId: update.stopId, sequence: update.sequence });
    } else {
      updateOfCall[call] = update;
      lastCall = call;
    }
  }
  return { updateOfCall, unmatched };
}
