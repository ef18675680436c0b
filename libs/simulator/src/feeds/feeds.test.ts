import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { at, getOrCreate, range } from '@linepulse/base';
import { openFeed, readSnapshot } from '@linepulse/formats/gtfs-realtime';
import { HOUR, MINUTE } from '@linepulse/model';
import { importTimetable } from '@linepulse/timetable';
import bindings, { type transit_realtime } from 'gtfs-realtime-bindings';
import { describe, expect, it } from 'vitest';
import { createCity } from '../city.ts';
import type { TrueVisit } from '../operations/truth.ts';

const { FeedMessage, VehiclePosition } = bindings.transit_realtime;
const instant = (iso: string): number => Date.parse(iso) / 1000;
const NOW = instant('2026-03-10T08:00+01:00');

const city = createCity({ lines: 7, vehicles: 36, gpsNoiseMetres: 0 });
const folder = await mkdtemp(join(tmpdir(), 'linepulse-city-'));
await writeFile(join(folder, 'gtfs.zip'), city.timetableZip(2026));
const timetable = await importTimetable(join(folder, 'gtfs.zip'));
await rm(folder, { recursive: true });

const visits = [...city.trueVisits(NOW - 3 * HOUR, NOW + 3 * HOUR)];
const visitsByTrip = new Map<string, TrueVisit[]>();
for (const visit of visits) getOrCreate(visitsByTrip, visit.tripId, () => []).push(visit);

function trueVisit(trip: transit_realtime.ITripDescriptor | null | undefined, sequence: unknown): TrueVisit {
  const matches = (visitsByTrip.get(trip?.tripId ?? '') ?? []).filter(
    (visit) => visit.sequence === sequence && (visit.startTime ?? trip?.startTime) === trip?.startTime,
  );
  return at(matches, 0);
}

const tripUpdatesOf = (body: Uint8Array) =>
  FeedMessage.decode(body).entity.flatMap(({ tripUpdate }) => tripUpdate ?? []);
const positionsOf = (body: Uint8Array) => FeedMessage.decode(body).entity.flatMap(({ vehicle }) => vehicle ?? []);

function metresFromStop(stopId: string, lat: unknown, lon: unknown): number {
  const stop = timetable.stops.get(stopId);
  const east = (Number(lon) - Number(stop?.lon)) * Math.cos((Number(lat) * Math.PI) / 180);
  return 111_195 * Math.hypot(east, Number(lat) - Number(stop?.lat));
}

describe('the timetable', () => {
  it('imports with no findings', () => {
    expect(timetable.findings).toEqual([]);
    expect(timetable.dates).toEqual({ first: '20250101', last: '20271231' });
    expect(timetable.agencies).toHaveLength(2);
    expect(new Set([...timetable.lines.values()].map(({ mode }) => mode))).toEqual(
      new Set(['tram', 'bus', 'metro', 'ferry', 'rail']),
    );
  });

  it('has a loop, and trips across midnight', () => {
    const trips = timetable.tripsOfLine('1004');
    expect(trips.every(({ pattern }) => pattern.stops[0] === pattern.stops.at(-1))).toBe(true);
    expect(
      trips.some(({ arrivals }) => at(arrivals, 0) < 24 * HOUR && at(arrivals, arrivals.length - 1) > 24 * HOUR),
    ).toBe(true);
  });

  it('plans by frequency exactly the runs that happen', () => {
    const midnight = NOW - 8 * HOUR;
    const planned = timetable
      .trip('M2-weekday-1')
      ?.frequencies.flatMap(({ startSeconds, endSeconds, headwaySeconds }) =>
        range(Math.ceil((endSeconds - startSeconds) / headwaySeconds)).map(
          (run) => midnight + startSeconds + run * headwaySeconds,
        ),
      );
    const run = [...city.trueVisits(midnight, midnight + 31 * HOUR)]
      .filter(
        ({ tripId, serviceDate, sequence }) =>
          tripId === 'M2-weekday-1' && serviceDate === '20260310' && sequence === 10,
      )
      .map(({ plannedDeparture }) => plannedDeparture);
    expect(run.sort()).toEqual(planned);
  });

  it.each([
    ['a rush hour', '2026-03-10T08:00+01:00'],
    ['a Saturday just past midnight', '2026-03-14T00:10+01:00'],
    ['the night the clocks go forward', '2026-03-29T04:20+02:00'],
    ['the night the clocks go back', '2026-10-25T02:30+01:00'],
    ['the next new year', '2027-01-01T12:00+01:00'],
  ])('matches the feeds in full on %s', (_, iso) => {
    const time = instant(iso);
    const read = (body: Uint8Array) => readSnapshot(openFeed(body), time, [timetable]);
    const [fromTimes, fromDelays] = [
      read(city.tripUpdates(time, { predictions: 'times' })),
      read(city.tripUpdates(time, { predictions: 'delays' })),
    ];
    expect(fromTimes.counts.matched).toBeGreaterThan(10);
    expect(fromTimes.counts).toMatchObject({ matchable: fromTimes.counts.matched, unmatchedStopUpdates: 0 });
    const timetabled = ({ snapshot }: typeof fromTimes) =>
      snapshot.trips
        .filter(({ timetableId }) => timetableId !== null)
        .map(({ key, status, stop, delay }) => [key, status, stop, delay]);
    expect(timetabled(fromTimes)).toEqual(timetabled(fromDelays));
    for (const body of [city.tripUpdates(time), city.vehiclePositions(time), city.alerts(time)]) {
      expect(read(body)).toMatchObject({ findings: [], snapshot: { rejects: [] } });
    }
  });
});

describe('trip updates', () => {
  const departures = tripUpdatesOf(city.tripUpdates(NOW)).flatMap(({ trip, stopTimeUpdate }) =>
    (stopTimeUpdate ?? []).flatMap(({ departure, stopSequence }) =>
      departure ? [{ said: Number(departure.time), truth: Number(trueVisit(trip, stopSequence).actualDeparture) }] : [],
    ),
  );
  const worstError = (from: number, to: number) =>
    Math.max(
      ...departures
        .filter(({ said }) => said > NOW + from && said <= NOW + to)
        .map(({ said, truth }) => Math.abs(said - truth)),
    );

  it('tell the past exactly, and the future the better the nearer it is', () => {
    expect(worstError(-HOUR, 0)).toBe(0);
    expect(worstError(0, MINUTE)).toBeLessThan(10);
    expect(worstError(15 * MINUTE, HOUR)).toBeGreaterThan(30);
  });

  it('can drop the stops passed', () => {
    const times = tripUpdatesOf(city.tripUpdates(NOW, { keepPassedStops: false }))
      .flatMap(({ stopTimeUpdate }) => stopTimeUpdate ?? [])
      .flatMap(({ departure }) => (departure ? [Number(departure.time)] : []));
    expect(times).toEqual(departures.map(({ said }) => said).filter((said) => said > NOW));
  });

  it('can list only the stops around now, and still give the true time of each, the last included', () => {
    const stopsAt = (time: number) =>
      tripUpdatesOf(city.tripUpdates(time, { listedSeconds: [5 * MINUTE, 0] })).flatMap(({ trip, stopTimeUpdate }) =>
        (stopTimeUpdate ?? []).map(({ stopSequence, arrival }) => ({
          trip,
          stopSequence,
          time: Number(arrival?.time),
        })),
      );
    const isWithin = (time: number | null) => time !== null && time > NOW && time <= NOW + 10 * MINUTE;
    const told = [5, 10].flatMap((minutes) => stopsAt(NOW + minutes * MINUTE));
    expect(told.filter(({ time }) => time < NOW - 5 * MINUTE)).toEqual([]);
    expect(
      new Set(told.filter(({ time }) => isWithin(time)).map(({ trip, stopSequence }) => trueVisit(trip, stopSequence))),
    ).toEqual(new Set(visits.filter(({ actualArrival }) => isWithin(actualArrival))));
  });
});

describe('vehicle positions', () => {
  const polls = (feed = {}) => range(40).flatMap((poll) => positionsOf(city.vehiclePositions(NOW + 15 * poll, feed)));
  const positions = polls();

  it('stand at a stop exactly while the truth says so', () => {
    for (const { trip, vehicle, position, timestamp, currentStatus, currentStopSequence } of positions) {
      const { stop, outcome, actualArrival, actualDeparture, vehicleId } = trueVisit(trip, currentStopSequence);
      if (outcome === 'skipped') continue;
      const time = Number(timestamp);
      const isStopped = currentStatus === VehiclePosition.VehicleStopStatus.STOPPED_AT;
      expect(time).toBeLessThan(actualDeparture ?? Number(actualArrival) + MINUTE);
      expect(isStopped).toBe(time >= (actualArrival ?? 0));
      if (!isStopped) continue;
      expect(metresFromStop(stop, position?.latitude, position?.longitude)).toBeLessThan(4);
      expect(vehicle?.id).toBe(vehicleId);
    }
    expect(positions.length).toBeGreaterThan(1_000);
  });

  it('say how full they are, from empty to full', () => {
    const loadsOf = (status: number) =>
      positions.flatMap((each) => (each.occupancyStatus === status ? Number(each.occupancyPercentage) : []));
    expect(new Set(positions.map(({ occupancyStatus }) => occupancyStatus))).toEqual(new Set(range(6)));
    expect(Math.max(...loadsOf(VehiclePosition.OccupancyStatus.EMPTY))).toBeLessThan(5);
    expect(Math.min(...loadsOf(VehiclePosition.OccupancyStatus.FULL))).toBeGreaterThanOrEqual(100);
  });

  it('can be noisy, patchy and terse', () => {
    const poor = polls({
      gpsNoiseMetres: 20,
      dropoutShare: 0.2,
      sendStopStatus: false,
      sendSpeed: false,
      sendOccupancy: false,
    });
    expect(poor.length / positions.length).toBeCloseTo(0.8, 1);
    expect(Object.keys(at(poor, 0)).filter((field) => /stop|status/i.test(field))).toEqual([]);
    expect(Object.keys(at(poor, 0).position ?? {})).toEqual(['latitude', 'longitude', 'bearing']);
    const noisy = positionsOf(city.vehiclePositions(NOW, { gpsNoiseMetres: 20 }));
    expect(at(noisy, 0).position?.latitude).not.toBe(at(positions, 0).position?.latitude);
  });
});

describe('HFP', () => {
  const until = NOW + 10 * MINUTE;
  const messages = [...city.hfpMessages(NOW, until)].map(({ topic, payload }) => {
    const [, , , , , event = '', mode, operator, vehicle] = topic.split('/');
    return { event, mode, vehicleId: `${operator}/${vehicle}`, ...JSON.parse(payload)[event.toUpperCase()] };
  });

  it.each([
    { event: 'ars', actual: 'actualArrival', planned: 'plannedArrival', field: 'ttarr' },
    { event: 'dep', actual: 'actualDeparture', planned: 'plannedDeparture', field: 'ttdep' },
  ] as const)('sends $event for each true visit, with lateness negative', ({ event, actual, planned, field }) => {
    const sent = messages
      .filter((message) => message.event === event)
      .map((body) =>
        [body.vehicleId, body.route, body.dir - 1, body.stop, body.tsi, instant(body[field]), -body.dl].join(),
      );
    const expected = visits
      .filter((visit) => Number(visit[actual]) >= NOW && Number(visit[actual]) < until)
      .map((visit) => {
        const [time, due] = [Number(visit[actual]), visit[planned]];
        return [visit.vehicleId, visit.line, visit.direction, visit.stop, time, due, time - due].join();
      });
    expect(expected.length).toBeGreaterThan(100);
    expect(sent.sort()).toEqual(expected.sort());
  });

  it('sends a percentage for ferries, and for others only whether they are full', () => {
    const loadsOf = (isFerry: boolean) =>
      new Set(messages.filter(({ mode }) => (mode === 'ferry') === isFerry).map(({ occu }) => occu));
    expect(loadsOf(false)).toEqual(new Set([0, 100]));
    expect([...loadsOf(true)].some((load) => load > 0 && load < 100)).toBe(true);
  });

  it('moves each vehicle every second as fast as it says', () => {
    const reports = messages.filter(
      ({ event, vehicleId }) => event === 'vp' && vehicleId === at(messages, 0).vehicleId,
    );
    expect(reports.map(({ tsi }) => tsi - NOW)).toEqual(range(600));
    const steps = reports.slice(1).map(({ lat, long }, index) => {
      const before = at(reports, index);
      return 111_195 * Math.hypot(lat - before.lat, (long - before.long) * Math.cos((lat * Math.PI) / 180));
    });
    const total = (values: number[]) => values.reduce((sum, value) => sum + value, 0);
    expect(total(steps) / total(reports.map(({ spd }) => spd))).toBeCloseTo(1, 1);
  });
});
