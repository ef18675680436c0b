import { inCells, labelOf } from '@linepulse/codecs';
import { type Field, type FieldList, field, toSeconds } from '@linepulse/model';

// The fields of format 3 in their stored order, which it did not name. One that has been renamed has today's name.

const { list, packed, union } = field;
const named = (names: string): FieldList => Object.fromEntries(names.split(' ').map((name) => [name, field.text]));

/** Its parts are the names of plain values, and nested fields. */
const fieldsOf = (...parts: (string | FieldList)[]): FieldList =>
  Object.assign({}, ...parts.map((part) => (typeof part === 'string' ? named(part) : part)));
const object = (...parts: (string | FieldList)[]) => field.object(fieldsOf(...parts));

const INSTANCE = 'key tripId serviceDate startTime line direction timetableId added';
const TRIP = `${INSTANCE} status stop station delay predictedTime`;
const CALL = 'stop sequence arrival departure skipped';
const [trip, calls] = [object(INSTANCE), list(object(CALL))];
const vehicle = object(
  'key label lat lon speed bearing time line',
  { trip: trip.orNull() },
  'stop stopSequence stopStatus delay lineName headsign isUnderWay',
);

const tracked = (value: Field) => object({ value }, 'publishedAt missingSince listedIn journey');
export const DIFFER_TABLES = {
  trip: tracked(object(TRIP)),
  vehicle: tracked(vehicle),
  alert: tracked(field.text),
  calls: object('told', { ahead: calls }, 'lastPassed vehicleId gone listedIn'),
  journeys: object('name start', { trip }, 'firstStop hasLeft', {
    calls: list(object(CALL, 'plannedTime vehicleId departedBy')),
    progress: list(object('timeMs upcomingUntil stage stop station delay')),
  }),
};

const [FIX, mark] = ['lat lon time speed bearing delay', object('lat lon time')];
const followed = object(
  'feed vehicle count heardAt',
  { last: object(FIX, 'gap'), speed: field.number, doubted: object(FIX), origin: object('lat lon'), anchor: mark },
  { glimpsedAt: field.instant, kept: mark },
  'metres lastUpdate lastRun',
);
export const SHARD_TABLES = {
  held: object('feed line trips'),
  runs: object('serviceDate status statusAt firstSeen lastSeen feed', { trip }, 'isListed', {
    calls: list(object('stop sequence noticedAt source skipped saidAt arrival departure')),
  }),
  journeys: object('key alias', { vehicles: list(followed) }, 'measuredUntil tripsRevision tripStatus tripDelay'),
  areaMinutes: object('version minute latest sums'),
};

const changeOf = (value: Field) => fieldsOf('kind', { value, from: object('line lat lon').orNull() });
export const BATCH = object({
  changes: packed(
    union('entity', { trip: changeOf(object(TRIP)), vehicle: changeOf(vehicle), alert: changeOf(field.text) }),
  ),
  departed: packed(object(TRIP)),
  passages: packed(object({ trip }, 'vehicleId source', { calls })),
});

const HFP_TRIP = 'line direction serviceDate startSeconds plannedStart tripId timetableId';
const REPORT = `key receivedAt timeMs ${HFP_TRIP} stage nextStop station delay`;
const VP = fieldsOf(REPORT, 'lat lon speed bearing isAtStop lineName headsign');
const atStop = fieldsOf(REPORT, 'stop sequence plannedTime');
const hfpOf = (report: Field) => ({ batch: object({ reports: packed(report) }, 'errors skipped until') });
const trips = packed(object(TRIP, 'vehicleId', { calls }));
const MESSAGE = union('type', {
  snapshot: { snapshot: object('time', { vehicles: list(vehicle) }, 'alerts rejects', { trips }) },
  hfp: hfpOf(union('event', { VP, ARS: atStop, PDE: atStop, DEP: atStop, PAS: atStop })),
  end: named('time retire'),
});

const NESTED_REPORT = object('event receivedAt timeMs stage station', {
  trip: object(HFP_TRIP),
  vehicle: object('key lat lon speed bearing time stop stopStatus delay lineName headsign'),
  call: object('stop sequence plannedTime').orNull(),
});
const released = inCells<unknown>(MESSAGE);
const nested = inCells<unknown>(union('type', { hfp: hfpOf(NESTED_REPORT) }));

type Report = Record<string, unknown> & { timeMs: number };

/** The codec picks each part's own fields. */
function nest(report: Report) {
  const { event, timeMs, nextStop: stop, isAtStop } = report;
  const stopStatus = stop === null ? null : isAtStop ? 'stopped' : 'in-transit';
  const vehicle = { ...report, stop, stopStatus, time: toSeconds(timeMs) };
  return { ...report, trip: report, vehicle, call: event === 'VP' ? null : report };
}

/** Most messages only gain a label. HFP reports were flat, and now hold a vehicle. */
export function upgradeMessage(bytes: Buffer): Buffer {
  if (bytes.toString('latin1', 0, 1) === '[') return bytes;
  const labelled = Buffer.concat([Buffer.from(labelOf(MESSAGE)), bytes]);
  const { type, batch } = released.decode(labelled) as { type: string; batch?: { reports: Iterable<Report> } };
  return batch ? nested.encode({ type, batch: { ...batch, reports: [...batch.reports].map(nest) } }) : labelled;
}
