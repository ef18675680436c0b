import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync, gzipSync } from 'node:zlib';
import { range } from '@linepulse/base';
import { HOUR } from '@linepulse/model';
import { type City, createCity, type HfpMessage } from '@linepulse/simulator';
import { cachedFolder } from '../harness/cache.ts';
import { writeTimetable } from '../harness/inputs.ts';

export const HELSINKI_PEAK = 1_650;
const TICKS_PER_SECOND = 50;

/** At any hour, it sends a little over one HFP message a second for each vehicle. */
export const cityFor = (vehicles: number): City =>
  createCity({ vehicles, lines: Math.ceil(vehicles / 12), stopsPerTrip: 20, quietNights: false });

/** Writes a GTFS folder with the trips that run in or near a span. */
export function writeTimetableAround(folder: string, city: City, from: number, to: number): void {
  const tripIds = new Set<unknown>();
  for (const { tripId } of city.trueVisits(from - HOUR / 6, to + HOUR / 6)) tripIds.add(tripId);
  writeTimetable(folder, city, tripIds);
}

/** Each second's messages in a span. */
export function* secondsOf(city: City, from: number, to: number): Generator<{ time: number; messages: HfpMessage[] }> {
  let second = { time: from, messages: [] as HfpMessage[] };
  for (const message of city.hfpMessages(from, to)) {
    if (message.time !== second.time) {
      yield second;
      second = { time: message.time, messages: [] };
    }
    second.messages.push(message);
  }
  yield second;
}

export const isPosition = ({ payload }: HfpMessage): boolean => payload.startsWith('{"VP"');

/** MQTT's PUBLISH at QoS 0, for messages of 128 bytes to 16 KB. */
export const packetsOf = (messages: HfpMessage[]): Buffer =>
  Buffer.concat(
    messages.flatMap(({ topic, payload }) => {
      const [content, topicLength] = [Buffer.from(topic + payload), Buffer.byteLength(topic)];
      const length = 2 + content.length;
      return [Buffer.from([0x30, 0x80 | (length & 0x7f), length >> 7, topicLength >> 8, topicLength]), content];
    }),
  );

export interface Traffic {
  timetable: string;
  seconds: { time: number; messages: number; positions: number }[];
  packetsAt(time: number): Buffer;
}

export async function recordedTraffic(messagesPerSecond: number, start: number, length: number): Promise<Traffic> {
  const folder = await cachedFolder(`hfp-${messagesPerSecond}-${start}-${length}`, (folder) => {
    const city = cityFor(messagesPerSecond);
    const seconds = Array.from(secondsOf(city, start, start + length), ({ time, messages }) => {
      writeFileSync(join(folder, `${time}.gz`), gzipSync(packetsOf(messages), { level: 1 }));
      return { time, messages: messages.length, positions: messages.filter(isPosition).length };
    });
    writeFileSync(join(folder, 'seconds.json'), JSON.stringify(seconds));
    writeTimetableAround(join(folder, 'gtfs'), city, start, start + length);
  });
  return {
    timetable: join(folder, 'gtfs'),
    seconds: JSON.parse(readFileSync(join(folder, 'seconds.json'), 'utf8')),
    packetsAt: (time) => gunzipSync(readFileSync(join(folder, `${time}.gz`))),
  };
}

/** Spreads a second's items evenly over it: gives the bounds of each part when it is due. */
export async function* spread(count: number, startMs: number): AsyncGenerator<[from: number, to: number]> {
  const boundAt = (tick: number) => Math.round((count * tick) / TICKS_PER_SECOND);
  for (const tick of range(TICKS_PER_SECOND)) {
    const waitMs = startMs + (tick * 1000) / TICKS_PER_SECOND - Date.now();
    if (waitMs > 0) await sleep(waitMs);
    yield [boundAt(tick), boundAt(tick + 1)];
  }
}
