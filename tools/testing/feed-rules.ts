import type { Timetable } from '@linepulse/timetable';
import bindings, { type transit_realtime as Rt } from 'gtfs-realtime-bindings';

// The rules of MobilityData's GTFS-Realtime validator that one body can be held to, by their numbers there.

const { FeedMessage } = bindings.transit_realtime;

type Plain<Message> = Message extends { toNumber(): number }
  ? number
  : Message extends object
    ? { [Field in keyof Message]: Field extends 'scheduleRelationship' ? string : Plain<NonNullable<Message[Field]>> }
    : Message;
export type PlainFeed = Plain<Rt.IFeedMessage>;
type Check = (rule: string, holds: boolean) => void;

/** With the official bindings. What was not sent is absent. */
export const decodeFeed = (bytes: Uint8Array): PlainFeed =>
  FeedMessage.toObject(FeedMessage.decode(bytes), { longs: Number, enums: String }) as PlainFeed;

const isPosix = (time: number | undefined) => time === undefined || (time > 1_104_537_600 && time < 1e11);

function checkTrip(trip: Plain<Rt.ITripDescriptor>, timetable: Timetable | null, check: Check) {
  const { tripId, routeId, directionId, startTime, startDate, scheduleRelationship: kind } = trip;
  check('E020', startTime === undefined || /^\d+:[0-5]\d:[0-5]\d$/.test(startTime));
  check('E021', startDate === undefined || /^\d{8}$/.test(startDate));
  if (!timetable) return;
  const planned = timetable.trip(tripId ?? '');
  check('E004', routeId === undefined || timetable.lines.has(routeId));
  if (kind === 'ADDED' || kind === 'NEW') return check('E016', !planned);
  check('E003', tripId === undefined || kind === 'DUPLICATED' || planned !== undefined);
  if (!planned) return;
  check('E035', (routeId ?? planned.line) === planned.line);
  check('E024', (directionId ?? planned.direction) === (planned.direction ?? directionId ?? null));
  if (planned.frequencies.length > 0) check('E006', startTime !== undefined && startDate !== undefined);
}

function checkUpdate({ trip, stopTimeUpdate = [] }: Plain<Rt.ITripUpdate>, timetable: Timetable | null, check: Check) {
  const kind = trip.scheduleRelationship ?? '';
  check('W009', kind !== '');
  check('E041', stopTimeUpdate.length > 0 || kind === 'CANCELED' || kind === 'DELETED');
  const pattern = ['SCHEDULED', 'DUPLICATED'].includes(kind) ? timetable?.trip(trip.tripId ?? '')?.pattern : undefined;
  let latest = 0;
  for (const [place, update] of stopTimeUpdate.entries()) {
    const { stopSequence, stopId, arrival, departure, scheduleRelationship: status } = update;
    const before = stopTimeUpdate[place - 1];
    const events = [arrival ?? [], departure ?? []].flat();
    const said = events.filter(({ time, delay }) => (time ?? delay) !== undefined);
    check('E040', (stopSequence ?? stopId) !== undefined);
    check('E002', (stopSequence ?? Infinity) > (before?.stopSequence ?? -1));
    const isPlannedTwice = pattern !== undefined && stopSequence !== undefined;
    check('E037', stopId === undefined || stopId !== before?.stopId || isPlannedTwice);
    check('E042', status !== 'NO_DATA' || said.length === 0);
    check('E043', status !== 'SCHEDULED' || said.length > 0);
    check(
      'E044',
      events.every((event) => said.includes(event) || event.scheduledTime !== undefined),
    );
    check('E025', (departure?.time ?? Infinity) >= (arrival?.time ?? 0));
    for (const { time } of events) {
      check('E001', isPosix(time));
      // The validator also objects to equal times, which a timetable in whole minutes is full of.
      check('E022', (time ?? latest) >= latest);
      if (status !== 'SKIPPED') latest = time ?? latest;
    }
    if (timetable && stopId !== undefined) {
      check('E011', timetable.stops.has(stopId));
      check('E015', !timetable.stops.get(stopId)?.locationType);
    }
    if (!pattern?.stops.length) continue;
    const call = pattern.sequences.indexOf(stopSequence ?? -1);
    check('E009', stopSequence !== undefined || new Set(pattern.stopIds).size === pattern.stopIds.length);
    check('E051', stopSequence === undefined || call >= 0);
    check('E045', call < 0 || (stopId ?? pattern.stopIds[call]) === pattern.stopIds[call]);
  }
}

/** The rules that a feed breaks, each with the id of the first entity that does. */
export function brokenRules({ header, entity = [] }: PlainFeed, timetable: Timetable | null): Record<string, string> {
  const broken: Record<string, string> = {};
  const checkerOf =
    (id: string): Check =>
    (rule, holds) => {
      if (!holds) broken[rule] ??= id;
    };
  checkerOf('header')('E038', header.gtfsRealtimeVersion === '2.0');
  checkerOf('header')('E048', header.timestamp !== undefined && isPosix(header.timestamp));
  checkerOf('header')('E049', header.incrementality !== undefined);
  const seen = new Set<string>();
  const isNew = (name: string) => !seen.has(name) && Boolean(seen.add(name));
  for (const { id, isDeleted, tripUpdate, vehicle, alert } of entity) {
    const check = checkerOf(id);
    check('unique id', id !== '' && isNew(`entity ${id}`));
    check('E039', isDeleted === undefined);
    const { timestamp, trip } = tripUpdate ?? vehicle ?? {};
    check('E001', isPosix(timestamp));
    check('E012', (timestamp ?? 0) <= (header.timestamp ?? 0));
    if (trip) checkTrip(trip, timetable, check);
    if (tripUpdate) {
      check('W001', timestamp !== undefined);
      check('one update for a trip', isNew(JSON.stringify([trip, tripUpdate.tripProperties, tripUpdate.vehicle])));
      checkUpdate(tripUpdate, timetable, check);
    }
    if (vehicle) {
      const { latitude = 0, longitude = 0, bearing = 0 } = vehicle.position ?? {};
      check('E052', isNew(`vehicle ${vehicle.vehicle?.id}`));
      check('E026', Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180);
      check('E027', bearing >= 0 && bearing <= 360);
      if (timetable && vehicle.stopId !== undefined)
        check('E015', timetable.stops.get(vehicle.stopId)?.locationType === 0);
    }
    if (alert) {
      check('E032', Boolean(alert.informedEntity?.length));
      for (const selector of alert.informedEntity ?? []) {
        check('E033', Object.keys(selector).length > 0);
        check('E004', !timetable || selector.routeId === undefined || timetable.lines.has(selector.routeId));
        check('E011', !timetable || selector.stopId === undefined || timetable.stops.has(selector.stopId));
        check('E031', (selector.trip?.routeId ?? selector.routeId) === selector.routeId);
      }
      for (const { start, end } of alert.activePeriod ?? []) check('E001', isPosix(start) && isPosix(end));
    }
  }
  return broken;
}
