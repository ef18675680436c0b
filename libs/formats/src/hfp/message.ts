import { toUSVString } from 'node:util';
import { isImplausible, type Reject, toSeconds, type Vehicle } from '@linepulse/model';
import { HFP_LIMITS } from './limits.ts';
import type { RawMessage } from './lines.ts';
import { HFP_EVENTS, type HfpEvent } from './report.ts';
import { parseTopic, type Topic } from './topic.ts';

export const END_OF_LINE = 'EOL';

/** What a message of a trip under way says, in our terms. */
export interface Message {
  event: HfpEvent;
  timeMs: number;
  route: string;
  direction: number;
  /** As sent: `YYYY-MM-DD` and `HH:mm`. */
  operatingDay: string;
  start: string;
  /** The stop that the vehicle is at, and when it should leave. */
  stop: string | null;
  plannedTime: number | null;
  /** A stop, or `EOL` after the last. */
  nextStop: string | null;
  delay: number | null;
  vehicle: Vehicle;
}

type Fields = Record<string, unknown>;

const LAST_INSTANT_MS = Date.UTC(9999, 0);

export const rejectOf = (outcome: Reject['outcome'], reason: string, id: string, detail: string): Reject => ({
  entity: 'vehicle',
  outcome,
  reason,
  id: id.slice(0, HFP_LIMITS.textLength),
  detail,
});

const isFields = (value: unknown): value is Fields => typeof value === 'object' && value !== null;
const numberOf = (value: unknown) => (typeof value === 'number' && Number.isFinite(value) ? value : null);
const upTo = (max: number, value: number | null) => (value !== null && value >= 0 && value <= max ? value : null);

/** Ids come as numbers or as strings. Half a character would not come back from Redis as it went in. */
function textOf(value: unknown): string | null {
  const text = typeof value === 'number' ? String(value) : value;
  return typeof text === 'string' && text !== '' && text.length <= HFP_LIMITS.textLength ? toUSVString(text) : null;
}

const instantMs = (value: unknown): number | null =>
  typeof value === 'string' && /(Z|[+-]\d\d:?\d\d)$/.test(value) ? upTo(LAST_INSTANT_MS, Date.parse(value)) : null;

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const knownEvent = (name: string): HfpEvent | undefined => HFP_EVENTS.find((event) => event === name);
const otherEvent = ({ vehicleId }: Topic) => rejectOf('skipped', 'other-event', vehicleId, 'The event is not used.');

/** A topic that is of no use spares its body the parsing. */
export function readMessage(raw: RawMessage): Message | Reject {
  if (raw.topic.length > HFP_LIMITS.topicLength || raw.body.length > HFP_LIMITS.bodyLength) {
    return rejectOf('error', 'message-too-long', raw.topic, 'The message is many times longer than any in HFP.');
  }
  const topic = parseTopic(raw.topic);
  if (!topic) return rejectOf('error', 'not-hfp', raw.topic, 'The topic is not that of HFP version 1 or 2.');
  const { vehicleId } = topic;
  if (topic.journeyType !== 'journey' || topic.temporalType !== 'ongoing') {
    return rejectOf('skipped', 'out-of-service', vehicleId, 'The vehicle is not on a trip under way.');
  }
  if (topic.event !== null && !knownEvent(topic.event)) return otherEvent(topic);

  const body = parseJson(raw.body);
  if (body === undefined) return rejectOf('error', 'not-json', vehicleId, 'The body is not JSON.');
  const events = isFields(body) && !Array.isArray(body) ? body : {};
  const [name] = Object.keys(events);
  const fields = events[name ?? ''];
  if (name === undefined || !isFields(fields))
    return rejectOf('error', 'no-event', vehicleId, 'The body has no event.');
  const event = knownEvent(name);
  return event ? readFields(event, topic, fields) : otherEvent(topic);
}

function readFields(event: HfpEvent, topic: Topic, fields: Fields): Message | Reject {
  const { vehicleId } = topic;
  const timeMs = instantMs(fields.tst) ?? upTo(LAST_INSTANT_MS, (numberOf(fields.tsi) ?? -1) * 1000);
  if (!timeMs) return rejectOf('error', 'no-time', vehicleId, 'Neither tst nor tsi is a time.');
  const route = textOf(fields.route) ?? topic.route;
  const direction = Number(textOf(fields.dir) ?? topic.direction) - 1;
  const operatingDay = textOf(fields.oday);
  const start = textOf(fields.start) ?? topic.start;
  if (route === null || operatingDay === null || start === null || (direction !== 0 && direction !== 1)) {
    return noTrip(vehicleId);
  }
  const offset = numberOf(fields.dl);
  const plannedMs = instantMs(fields.ttdep);
  // HFP counts late as negative. Subtracting, unlike negating, never gives -0.
  const delay = offset === null ? null : 0 - Math.round(offset);
  const plannedTime = plannedMs === null ? null : plannedMs / 1000;
  const { nextStop } = topic;
  const stop = textOf(fields.stop);
  const vehicle = vehicleOf(topic, fields, { timeMs, stop, delay });
  return { event, timeMs, route, direction, operatingDay, start, stop, plannedTime, nextStop, delay, vehicle };
}

function vehicleOf(topic: Topic, fields: Fields, message: Pick<Message, 'timeMs' | 'stop' | 'delay'>): Vehicle {
  const lat = numberOf(fields.lat);
  const lon = numberOf(fields.long);
  const isPlausible = !isImplausible(message.delay);
  const stop = isPlausible && topic.nextStop !== END_OF_LINE ? topic.nextStop : null;
  // Only ferries count their passengers. Other vehicles send 100 for full, and 0 for anything less.
  const isFerry = topic.mode === 'ferry';
  const load = upTo(100, numberOf(fields.occu));
  return {
    key: topic.vehicleId,
    label: null,
    lat: lon === null ? null : lat,
    lon: lat === null ? null : lon,
    speed: upTo(Number.MAX_VALUE, numberOf(fields.spd)),
    bearing: upTo(360, numberOf(fields.hdg)),
    time: toSeconds(message.timeMs),
    line: null,
    trip: null,
    stop,
    stopSequence: null,
    stopStatus: stop === null ? null : stop === message.stop ? 'stopped' : 'in-transit',
    delay: isPlausible ? message.delay : null,
    lineName: textOf(fields.desi),
    headsign: topic.headsign,
    isUnderWay: false,
    occupancy: !isFerry && load === 100 ? 'FULL' : null,
    occupancyPercent: isFerry ? load : null,
  };
}

export const noTrip = (vehicleId: string): Reject =>
  rejectOf('error', 'no-journey', vehicleId, 'One of oday, route, dir and start is missing or malformed.');
