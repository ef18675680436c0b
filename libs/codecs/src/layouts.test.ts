import { at, range } from '@linepulse/base';
import {
  type Alert,
  type Batch,
  CALL,
  type Call,
  CHANGE_KINDS,
  type Change,
  type Field,
  field,
  SNAPSHOT,
  type Snapshot,
  TRIP_STATUSES,
  type Vehicle,
} from '@linepulse/model';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { batchCodec, newPackedBatch, unpackBatches } from './batches.ts';
import { inCells, newPackedList } from './layouts.ts';

const key = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom(
    '',
    '7',
    'null',
    '__proto__',
    '\ud800',
    'Töölö',
    'x'.repeat(47),
    'y'.repeat(256),
    '\ud800ö'.repeat(40),
  ),
);
const text = fc.option(key);
const edges = fc.constantFrom(
  0,
  -1,
  119,
  120,
  2 ** 15,
  -(2 ** 15),
  2 ** 31 - 1,
  2 ** 31,
  -(2 ** 31),
  2 ** 32 + 5,
  2147.483647,
  2147.483648,
  -2147.483649,
  1e-7,
);
const millionths = fc.integer().map((value) => value / 1e6);
// JSON has no negative zero.
const fraction = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
const number = fc.option(fc.oneof(fc.integer(), edges, fraction, millionths));
const few = <Item>(item: fc.Arbitrary<Item>) => fc.array(item, { maxLength: 4 });

const instance = {
  key,
  tripId: text,
  serviceDate: text,
  startTime: text,
  line: text,
  direction: number,
  timetableId: text,
  added: fc.constantFrom(true, false, undefined),
};
const status = fc.constantFrom(...TRIP_STATUSES);
const trip = { ...instance, status, stop: text, station: text, delay: number, predictedTime: number };
const calls = few<Call>(
  fc.record({ stop: text, sequence: number, arrival: number, departure: number, skipped: fc.boolean() }),
);
const vehicle: fc.Arbitrary<Vehicle> = fc.record({
  ...{ key, label: text, line: text, stop: text, lineName: text, headsign: text },
  ...{ lat: number, lon: number, speed: number, bearing: number, time: number, stopSequence: number, delay: number },
  trip: fc.option(fc.record(instance)),
  occupancy: fc.constantFrom('FULL', null),
  occupancyPercent: number,
  stopStatus: fc.constantFrom('stopped', null),
});
const alert: fc.Arbitrary<Alert> = fc.record({
  translations: few(fc.record({ language: text, header: text, description: text, url: text })),
  ...{ key, header: text, description: text, url: text, cause: text, effect: text, severity: text },
  activePeriods: few(fc.record({ start: number, end: number })),
  selectors: few(
    fc.record({
      ...{ agency: text, line: text, routeType: number, direction: number },
      ...{ tripId: text, serviceDate: text, startTime: text, stop: text },
    }),
  ),
});
const how = {
  kind: fc.constantFrom(...CHANGE_KINDS),
  from: fc.option(fc.record({ line: text, lat: number, lon: number })),
};
const change: fc.Arbitrary<Change> = fc.oneof(
  fc.record({ ...how, entity: fc.constant('trip'), value: fc.record(trip) }),
  fc.record({ ...how, entity: fc.constant('vehicle'), value: vehicle }),
  fc.record({ ...how, entity: fc.constant('alert'), value: alert }),
);

function throughBytes<Value>(of: Field<Value, unknown>, value: Value): Value {
  const { encode, decode } = inCells(of);
  return decode(encode(value));
}

const CALLS = field.packed(field.object(CALL));

function expectRoundTrips<Value>(values: fc.Arbitrary<Value>, roundTrip: (value: Value) => Value): void {
  const survives = fc.property(values, (value) => void expect(roundTrip(value)).toEqual(value));
  fc.assert(survives, { seed: 1 });
}

it('reads back any snapshot', () => {
  const reject = { entity: fc.constant('trip'), outcome: fc.constant('error'), reason: key, id: key, detail: key };
  const snapshot: fc.Arbitrary<Snapshot> = fc.record({
    time: fc.nat(),
    trips: fc.array(fc.record({ ...trip, vehicleId: text, calls })),
    vehicles: few(vehicle),
    alerts: few(alert),
    rejects: few(fc.record(reject)),
  });
  expectRoundTrips(snapshot, (value) => {
    const read = throughBytes(field.object(SNAPSHOT), value);
    return { ...read, trips: [...read.trips] };
  });
});

it('reads back any batch of changes', () => {
  const passage = fc.record({ trip: fc.record(instance), vehicleId: text, source: fc.constant('event'), calls });
  const crossing = fc.option(fc.record({ time: fc.nat(), after: fc.nat(), by: fc.nat(), precision: fc.nat() }));
  const made = fc.record({
    ...{ call: number, stop: text, sequence: number, noticedAt: number, arrival: crossing, departure: crossing },
    ...{ occupancy: fc.constantFrom('FULL' as const, null), occupancyPercent: number },
  });
  const batch: fc.Arbitrary<Batch> = fc.record({
    changes: fc.array(change),
    departed: few(fc.record(trip)),
    passages: few(passage),
    positionPassages: few(fc.record({ trip: fc.record(instance), vehicleId: key, saidAt: fc.nat(), calls: few(made) })),
    predictions: few(
      fc.record({
        trip: fc.record(instance),
        source: fc.constant('feed' as const),
        hasVehicle: fc.boolean(),
        samples: key,
      }),
    ),
  });
  expectRoundTrips(batch, ({ changes, departed, passages, positionPassages, predictions = [] }) => {
    const packed = newPackedBatch();
    for (const each of changes) packed.changes.add(each);
    for (const each of departed) packed.departed.add(each);
    for (const each of passages) packed.passages.add(each);
    for (const each of positionPassages) packed.positionPassages.add(each);
    for (const each of predictions) packed.predictions.add(each);
    const read = unpackBatches([batchCodec.decode(batchCodec.encode(packed))]);
    return { ...read, predictions: [...(read.predictions ?? [])] };
  });
});

it('reads what was written with other fields, and writes it again with its own', () => {
  const paint = field.object({ colour: field.text, coats: field.list(field.number) }).orNull();
  const earlier = field.object({
    buses: field.packed(field.object({ paint, speed: field.number, id: field.id })),
    stop: field.union('kind', { halt: { id: field.id }, station: { id: field.id, platforms: field.number } }),
  });
  const bus = { id: field.id, speed: field.number, load: field.number.orNull(), isNew: field.boolean.optional() };
  const today = field.object({
    stop: field.object({ kind: field.text, platforms: field.number.orNull(), isOpen: field.boolean }),
    buses: field.packed(field.object(bus)),
    notes: field.list(field.text),
  });
  const bytes = inCells(earlier).encode({
    buses: [
      { paint: { colour: 'red', coats: [1, 2] }, speed: 3, id: 'a' },
      { paint: null, speed: 4, id: 'b' },
    ],
    stop: { kind: 'station', id: 's', platforms: 2 },
  });
  const read = inCells(today).decode(bytes);
  for (const value of [read, throughBytes(today, read)]) {
    expect({ ...value, buses: [...value.buses] }).toEqual({
      stop: { kind: 'station', platforms: 2, isOpen: false },
      buses: [
        { id: 'a', speed: 3, load: null },
        { id: 'b', speed: 4, load: null },
      ],
      notes: [],
    });
  }
});

it('reads back a long list of many different values, less those removed', () => {
  const calls = range(70_000).map((n) => ({
    stop: `ő${n}`,
    sequence: n,
    arrival: -n - 1,
    departure: null,
    skipped: false,
  }));
  const list = newPackedList(CALLS);
  for (const call of calls) list.add(call);
  list.remove(1);
  expect([...throughBytes<Iterable<Call>>(CALLS, list)]).toEqual(calls.toSpliced(1, 1));
});

it('reads back ids that begin like the one before, from long lists that are written side by side', () => {
  const spellings = (n: number) => [
    `stop-number-${n}~ä`,
    `stop-number-${n}`,
    '',
    `stop-ő${n}`,
    'stop-',
    null,
    `stop-nu${n}`,
  ];
  const callsFrom = (first: number) =>
    range(2_000)
      .flatMap((n) => spellings(first + n))
      .map((stop) => ({ stop, sequence: 1, arrival: null, departure: null, skipped: false }));
  for (const first of [0, 500_000]) {
    const given = [callsFrom(first), callsFrom(first + 100_000)];
    const lists = given.map((calls) => ({ calls, list: newPackedList(CALLS) }));
    for (const place of at(given, 0).keys()) for (const { calls, list } of lists) list.add(at(calls, place));
    for (const { calls, list } of lists) expect(JSON.stringify([...list])).toBe(JSON.stringify(calls));
  }
});
