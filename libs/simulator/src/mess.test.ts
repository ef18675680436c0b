import { at, groupBy, range } from '@linepulse/base';
import { metresBetween } from '@linepulse/geo';
import { DAY, HOUR, MINUTE } from '@linepulse/model';
import bindings from 'gtfs-realtime-bindings';
import { describe, expect, it } from 'vitest';
import { type City, createCity } from './city.ts';
import { type MessKind, REALISTIC_MESS } from './mess.ts';
import type { TrueVisit } from './operations/truth.ts';
import type { CityOptions } from './options.ts';

const { FeedMessage } = bindings.transit_realtime;
const NOW = Date.parse('2026-03-10T11:00+01:00') / 1000;
const SMALL = { lines: 2, vehicles: 8, gpsNoiseMetres: 0 };

const timesEvery = (step: number, seconds: number) => range(seconds / step).map((index) => NOW + index * step);
const rowsOf = (city: City, file: string) => [
  ...(city.timetableTables(2026).find((table) => table.file === file)?.rows ?? []),
];

const fixesOf = (city: City, time: number) =>
  FeedMessage.decode(city.vehiclePositions(time)).entity.map(({ id, vehicle }) => ({
    id,
    tripId: vehicle?.trip?.tripId,
    time: Number(vehicle?.timestamp),
    lat: Number(vehicle?.position?.latitude),
    lon: Number(vehicle?.position?.longitude),
  }));

describe('each kind of mess', () => {
  const outputOf = (options: Partial<CityOptions>) => {
    const city = createCity({ ...SMALL, ...options });
    const feeds = timesEvery(97, 25 * 97).flatMap((time) => [city.vehiclePositions(time), city.tripUpdates(time)]);
    return {
      feeds: Buffer.concat(feeds).toString('base64'),
      timetable: [rowsOf(city, 'shapes.txt').length, rowsOf(city, 'stop_times.txt').slice(0, 3)].join(),
      truth: [...city.trueVisits(NOW, NOW + HOUR)].map(({ mess, ...visit }) => Object.values(visit)).join(),
    };
  };
  const tidy = outputOf({});
  const kinds = Object.keys(REALISTIC_MESS) as MessKind[];
  const inReportsAlone =
    /^(named|status|routeOnly|older|irregular|gps|wild|twoV|parked|stale|echoed|cancellation|replaced)/;

  it.each(kinds)('%s shows by itself', (kind) => {
    const { feeds, timetable, truth } = outputOf({ mess: { [kind]: 1 } });
    expect(feeds !== tidy.feeds || timetable !== tidy.timetable).toBe(true);
    if (inReportsAlone.test(kind)) expect(truth === tidy.truth).toBe(true);
  });

  it('can be switched off', () => {
    expect(outputOf({ messy: true, mess: Object.fromEntries(kinds.map((kind) => [kind, 0])) })).toEqual(tidy);
  });

  it('is the same whatever was asked before', () => {
    const [fresh, used] = [createCity({ ...SMALL, messy: true }), createCity({ ...SMALL, messy: true })];
    used.vehiclePositions(NOW + 3 * DAY);
    used.tripUpdates(NOW + MINUTE);
    expect(used.vehiclePositions(NOW)).toEqual(fresh.vehiclePositions(NOW));
  });
});

describe('the truth of a messy city', () => {
  const mess = { gpsDrift: 0, wildFixes: 0, irregularFixes: 0, detour: 0.7 };
  const city = createCity({ lines: 4, vehicles: 24, messy: true, mess, gpsNoiseMetres: 0, fixSeconds: 1 });
  const visits = [...city.trueVisits(NOW, NOW + HOUR / 2)];
  const stops = new Map(
    rowsOf(city, 'stops.txt').map(([id, , lon, lat]) => [id, { lat: Number(lat), lon: Number(lon) }]),
  );
  const polls = timesEvery(1, HOUR / 2).map((time) => fixesOf(city, time));
  const metresOff = ({ vehicleId, stop }: TrueVisit, time: number) => {
    const fix = at(
      at(polls, time - NOW).filter(({ id }) => id === vehicleId),
      0,
    );
    return metresBetween(fix, stops.get(stop) ?? { lat: 0, lon: 0 });
  };

  it('has the vehicle at each stop that it serves, halting or not', () => {
    const served = visits.filter(({ actualArrival }) => (actualArrival ?? 0) >= NOW);
    expect(served.filter((visit) => visit.actualArrival === visit.actualDeparture).length).toBeGreaterThan(20);
    expect(Math.max(...served.map((visit) => metresOff(visit, Number(visit.actualArrival))))).toBeLessThan(5);
  });

  it('keeps it away from a stop that a detour misses', () => {
    const missed = [...groupBy(visits, ({ tripId }) => tripId).values()].flatMap((trip) =>
      trip.flatMap((visit, index) => {
        const from = trip.slice(0, index).findLast(({ outcome }) => outcome === 'served')?.actualDeparture;
        const to = trip.slice(index).find(({ outcome }) => outcome === 'served')?.actualArrival;
        const isComparable = visit.outcome === 'missed' && !visit.mess?.includes('swap') && from && to;
        return isComparable ? Math.min(...range(to - from).map((second) => metresOff(visit, from + second))) : [];
      }),
    );
    expect(missed.length).toBeGreaterThan(5);
    expect(Math.min(...missed)).toBeGreaterThan(80);
  });

  it('keeps a slow line from falling ever further behind', () => {
    const slow = createCity({ ...SMALL, mess: { slowLine: 1 }, slowdowns: [{ line: '20', share: 0.5 }] });
    const delays = [...slow.trueVisits(NOW, NOW + DAY / 2)].map(
      (visit) => (visit.actualDeparture ?? 0) - visit.plannedDeparture,
    );
    expect(Math.max(...delays)).toBeGreaterThan(15 * MINUTE);
    expect(Math.max(...delays)).toBeLessThan(HOUR);
  });

  it('names no vehicle twice in a snapshot', () => {
    expect(polls.filter((fixes) => new Set(fixes.map(({ id }) => id)).size < fixes.length)).toEqual([]);
  });
});

describe('slowdowns', () => {
  /** Mean seconds from stop 3 to stop 6 of line 20, in the hour after this time. */
  function stretchSeconds(options: Partial<CityOptions>, from: number): number {
    const visits = [...createCity({ ...SMALL, ...options }).trueVisits(from, from + HOUR)];
    const spans = visits.flatMap(({ tripId, sequence, actualDeparture }, index) => {
      const end = visits[index + 3];
      const isWhole = tripId.startsWith('20-') && sequence === 40 && end?.tripId === tripId;
      return isWhole && actualDeparture && end.actualArrival ? end.actualArrival - actualDeparture : [];
    });
    return spans.reduce((sum, span) => sum + span, 0) / spans.length;
  }
  const ratioAt = (slowdowns: CityOptions['slowdowns'], from: number) =>
    stretchSeconds({ slowdowns }, from) / stretchSeconds({}, from);

  it('slow a line from a date on', () => {
    const slowdowns = [{ line: '20', share: 0.5, fromDate: '20260311' }];
    expect(ratioAt(slowdowns, NOW)).toBe(1);
    expect(ratioAt(slowdowns, NOW + DAY)).toBeGreaterThan(1.1);
  });

  it('slow a stretch at some hours', () => {
    const slowdowns: CityOptions['slowdowns'] = [{ line: '20', share: 1, stops: [3, 6], hours: [15, 18] }];
    expect(ratioAt(slowdowns, NOW)).toBe(1);
    expect(ratioAt(slowdowns, NOW + 5 * HOUR)).toBeGreaterThan(1.4);
  });

  it('must name a line of the city', () => {
    expect(() => createCity({ ...SMALL, slowdowns: [{ line: 'X', share: 1 }] })).toThrow('The city has no line X.');
  });
});
