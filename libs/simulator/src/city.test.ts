import { InputError } from '@linepulse/base';
import { DAY, HOUR, MINUTE } from '@linepulse/model';
import bindings from 'gtfs-realtime-bindings';
import { describe, expect, it } from 'vitest';
import { type City, createCity } from './city.ts';
import { sizedForTrips } from './options.ts';

const instant = (iso: string): number => Date.parse(iso) / 1000;
const TUESDAY = instant('2026-03-10T00:00+01:00');
const RUSH_HOUR = TUESDAY + 8 * HOUR;

const entitiesOf = (body: Uint8Array) => bindings.transit_realtime.FeedMessage.decode(body).entity;
const share = <Item>(items: Item[], test: (item: Item) => boolean) => items.filter(test).length / items.length;
const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

describe('determinism', () => {
  const outputs = (city: City) =>
    JSON.stringify([
      [
        city.timetableZip(2026),
        city.tripUpdates(RUSH_HOUR),
        city.vehiclePositions(RUSH_HOUR),
        city.alerts(RUSH_HOUR),
      ].map((bytes) => Buffer.from(bytes).toString('base64')),
      [...city.hfpMessages(RUSH_HOUR, RUSH_HOUR + 5)],
      [...city.trueVisits(RUSH_HOUR, RUSH_HOUR + 5 * MINUTE)],
      city.districts,
    ]);
  const small = { lines: 2, vehicles: 4 };

  it('gives the same outputs whatever was asked before', () => {
    const travelled = createCity(small);
    for (const days of [400, -3, 0.01, 1]) travelled.tripUpdates(RUSH_HOUR + days * DAY);
    expect(outputs(travelled)).toBe(outputs(createCity(small)));
  });

  it('gives another city for another seed', () => {
    expect(outputs(createCity({ ...small, seed: 2 }))).not.toBe(outputs(createCity(small)));
  });

  it('gives the same HFP messages however a span is cut', () => {
    const city = createCity(small);
    const [from, middle, to] = [RUSH_HOUR, RUSH_HOUR + 77, RUSH_HOUR + 200];
    expect([...city.hfpMessages(from, middle), ...city.hfpMessages(middle, to)]).toEqual([
      ...city.hfpMessages(from, to),
    ]);
  });
});

describe('a day in the default city', () => {
  const city = createCity();
  const visits = [...city.trueVisits(TUESDAY, TUESDAY + DAY)];
  const departures = visits.flatMap((visit) =>
    visit.actualDeparture === null
      ? []
      : [{ ...visit, time: visit.actualDeparture, delay: visit.actualDeparture - visit.plannedDeparture }],
  );
  const meanDelay = (test: (departure: (typeof departures)[number]) => boolean) =>
    mean(departures.filter(test).map(({ delay }) => delay));

  it('has about 200 vehicles out by day and 100 by night', () => {
    expect(entitiesOf(city.vehiclePositions(TUESDAY + 14 * HOUR)).length / 200).toBeCloseTo(1, 1);
    expect(entitiesOf(city.vehiclePositions(TUESDAY + 3 * HOUR)).length / 200).toBeCloseTo(0.5, 1);
  });

  it('is later in the rush hour, further along a trip, and on some lines', () => {
    const inHour = (hour: number) => meanDelay(({ time }) => Math.floor((time - TUESDAY) / HOUR) === hour);
    expect(inHour(8)).toBeGreaterThan(2 * inHour(21));
    expect(meanDelay(({ sequence }) => sequence > 150)).toBeGreaterThan(
      meanDelay(({ sequence }) => sequence < 50) + 30,
    );
    expect(meanDelay(({ line }) => line === '1012')).toBeGreaterThan(2 * meanDelay(() => true));
  });

  it('now and then runs early, cancels a trip and skips a stop', () => {
    const shares = [
      share(departures, ({ delay }) => delay < -60),
      share(visits, ({ outcome }) => outcome === 'cancelled'),
      share(visits, ({ outcome }) => outcome === 'skipped'),
    ];
    expect(Math.min(...shares)).toBeGreaterThan(0.001);
    expect(Math.max(...shares)).toBeLessThan(0.05);
  });

  it('swaps some vehicles mid-trip', () => {
    const isSwap = departures.map(({ sequence, vehicleId }, index) => {
      const before = departures[index - 1];
      return before?.sequence === sequence - 10 && before.vehicleId !== vehicleId;
    });
    expect(isSwap.filter(Boolean).length).toBeGreaterThan(20);
  });

  it('bunches some buses', () => {
    const atOneStop = departures
      .filter(({ line, direction, sequence }) => line === '1013' && direction === 0 && sequence === 200)
      .sort((a, b) => a.plannedDeparture - b.plannedDeparture);
    const isBunched = atOneStop.map(({ time, plannedDeparture }, index) => {
      const before = atOneStop[index - 1];
      return before !== undefined && time - before.time < 0.25 * (plannedDeparture - before.plannedDeparture);
    });
    expect(isBunched).toContain(true);
  });

  it('has alerts that come and go', () => {
    const idsAt = (time: number) => entitiesOf(city.alerts(time)).map(({ id }) => id);
    expect(idsAt(RUSH_HOUR)).not.toEqual([]);
    expect(idsAt(RUSH_HOUR + 6 * HOUR).filter((id) => idsAt(RUSH_HOUR).includes(id))).toEqual([]);
  });

  it.each([
    ['an ordinary night', '2026-03-11T01:00Z'],
    ['the night the clocks go forward', '2026-03-29T00:00Z'],
    ['the night the clocks go back', '2026-10-25T00:00Z'],
  ])('never has a vehicle in two places on %s', (_, start) => {
    for (let time = instant(start); time < instant(start) + 5 * HOUR; time += 20 * MINUTE) {
      const ids = entitiesOf(city.vehiclePositions(time)).map(({ id }) => id);
      expect(new Set(ids).size).toBe(ids.length);
    }
  });
});

describe('size', () => {
  it.each([3, 8, 22])('lists the trips asked for at %i o’clock, and changes about half in a poll', (hour) => {
    const city = createCity(sizedForTrips(200));
    const nextStops = (time: number) =>
      entitiesOf(city.tripUpdates(time)).map(({ id, tripUpdate }) => {
        const stops = tripUpdate?.stopTimeUpdate ?? [];
        const next = stops.find(({ departure }) => Number(departure?.time) >= time);
        return { stopCount: stops.length, fingerprint: `${id} ${next?.stopId} ${next?.departure?.delay}` };
      });
    const before = new Set(nextStops(TUESDAY + hour * HOUR).map(({ fingerprint }) => fingerprint));
    const after = nextStops(TUESDAY + hour * HOUR + 17);
    expect(after).toHaveLength(200);
    expect(share(after, ({ stopCount }) => stopCount === 20)).toBeGreaterThan(0.95);
    expect(Math.abs(share(after, ({ fingerprint }) => before.has(fingerprint)) - 0.5)).toBeLessThan(0.12);
  });

  it.each([{ lines: 0 }, { lines: 1.5 }, { vehicles: 1e6 }, { stopsPerTrip: 1 }, { timeZone: 'Mars/Olympus' }])(
    'refuses %o',
    (options) => {
      expect(() => createCity(options)).toThrow(InputError);
    },
  );
});
