import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { at, getOrCreate, type Random } from '@linepulse/base';
import { type Change, isFromPosition, isoTime, presentTrip, presentVehicle, tripNameOf } from '@linepulse/model';
import type { ChangeEntry } from '@linepulse/pipeline';
import { WebSocket } from 'ws';
import type { Verdict } from './verdict.ts';
import { until } from './wait.ts';

/** A frozen API says nothing and keeps the connection open. */
const SILENCE_MS = 3_000;
const MAX_MESSAGES_PER_CONNECTION = 500;
const CATCH_UP_MS = 30_000;

type Value = Record<string, unknown>;
type Message = Record<'cursor' | 'kind' | 'feed' | 'time' | 'entity' | 'key', string> & { value?: Value };

/** A WebSocket client that hangs up at random, and comes back to any API process with its last cursor. */
export class Consumer {
  readonly #messages: Message[] = [];
  readonly #listening: Promise<void>;
  #connections = 0;
  #isStopped = false;

  constructor(
    private readonly network: string,
    private readonly ports: number[],
    private readonly random: Random,
  ) {
    this.#listening = this.#listen();
  }

  get isSynced(): boolean {
    return this.#messages.some(({ kind }) => kind === 'synced');
  }

  stop(): Promise<void> {
    this.#isStopped = true;
    return this.#listening;
  }

  async judge(streams: Map<string, ChangeEntry[]>): Promise<Verdict> {
    const all = (streams.get(this.network) ?? []).flatMap(({ feed, time, changes }) =>
      changes.map((change) => ({ feed, time, change })),
    );
    const contested = contestedIn(all);
    const isContested = (feed: string, key: string) => contested.has(`${feed} ${key}`);
    const expected = all.filter(({ feed, change }) => !isContested(feed, change.value.key)).map(wordsOfChange);
    const messages = (wanted: boolean) => this.#messages.filter(({ feed, key }) => isContested(feed, key) === wanted);
    const flaw = () => firstFlaw(expected, messages(false)) ?? firstFlawOfContested(contested, messages(true));
    await until('the consumer had caught up', () => !flaw()?.startsWith('never'), CATCH_UP_MS).catch(() => {});
    await this.stop();
    const detail =
      flaw() ??
      `${expected.length} changes in order, and ${messages(true).length} of contested trips, over ${this.#connections} connections`;
    return { check: `consumer of ${this.network}`, holds: !flaw(), detail };
  }

  async #listen(): Promise<void> {
    while (!this.#isStopped) {
      const port = at(this.ports, Math.floor(this.random() * this.ports.length));
      const url = new URL(`ws://127.0.0.1:${port}/api/v1/networks/${this.network}/changes`);
      const last = this.#messages.at(-1);
      if (last) url.searchParams.set('cursor', last.cursor);
      const socket = new WebSocket(url).on('open', () => this.#connections++).on('error', () => {});
      const silence = setTimeout(() => socket.terminate(), SILENCE_MS);
      let room = Math.ceil(this.random() * MAX_MESSAGES_PER_CONNECTION);
      socket.on('message', (json) => {
        if (room-- <= 0 || this.#isStopped) return socket.terminate();
        this.#messages.push(JSON.parse(String(json)));
        silence.refresh();
      });
      await once(socket, 'close').catch(() => sleep(100));
      clearTimeout(silence);
    }
  }
}

/** What an entity says of itself, without what the API joins to it from its trip and the timetable. */
const ownFields = ({ entity, status, stop, delay, predictedTime, lat, lon, time }: Value): string =>
  JSON.stringify(entity === 'trip' ? [status, stop, delay, predictedTime] : [lat, lon, time]);

type Published = { feed: string; time: number; change: Change };

const fieldsOf = ({ time, change: { entity, value } }: Published): string =>
  ownFields(entity === 'trip' ? presentTrip(value, time) : entity === 'vehicle' ? presentVehicle(value) : {});

function wordsOfChange(published: Published): string {
  const { feed, time, change } = published;
  return `${isoTime(time)} ${change.kind} ${feed} ${change.value.key} ${fieldsOf(published)}`;
}

/** By feed and key, all that was published of each trip that both positions and another feed told of. */
function contestedIn(all: Published[]): Map<string, string[]> {
  const trips = all.flatMap(({ change, ...rest }) => (change.entity === 'trip' ? { ...rest, change } : []));
  const namesOf = (isPlaced: boolean) =>
    new Set(trips.flatMap(({ change: { value } }) => (isFromPosition(value) === isPlaced ? tripNameOf(value) : [])));
  const [placed, listed] = [namesOf(true), namesOf(false)];
  const contested = new Map<string, string[]>();
  for (const trip of trips) {
    const name = tripNameOf(trip.change.value);
    if (!placed.has(name) || !listed.has(name)) continue;
    getOrCreate(contested, `${trip.feed} ${trip.change.value.key}`, () => []).push(fieldsOf(trip));
  }
  return contested;
}

/**
 * The API hides some words on a contested trip, by how far each feed has come when it sends them. What it shows must
 * have been published, and in that order, and what is left standing must be the last.
 */
function firstFlawOfContested(contested: Map<string, string[]>, messages: Message[]): string | null {
  const reached = new Map<string, number>();
  const standing = new Map<string, string>();
  for (const { kind, feed, key, value = {} } of messages) {
    const name = `${feed} ${key}`;
    const index = contested.get(name)?.indexOf(ownFields(value), reached.get(name)) ?? -1;
    if (index < 0) return `got ${kind} ${name} ${ownFields(value)} out of order`;
    reached.set(name, index);
    if (kind === 'missing' || kind === 'removed') standing.delete(name);
    else standing.set(name, ownFields(value));
  }
  const outdated = [...standing].find(([name, fields]) => contested.get(name)?.at(-1) !== fields);
  return outdated ? `never got the last of ${outdated}` : null;
}

/** Every change must come once and in order. Between them, the API may only restate an entity with new joins. */
function firstFlaw(expected: string[], messages: Message[]): string | null {
  const held = new Map<string, string>();
  let next = 0;
  for (const { kind, feed, time, key, value } of messages) {
    if (kind === 'reset') return 'was told to start afresh';
    if (!value) continue;
    const [name, fields] = [`${feed} ${key}`, ownFields(value)];
    const words = `${time} ${kind} ${name} ${fields}`;
    if (words === expected[next]) next++;
    else if (kind !== 'changed' || held.get(name) !== fields) return `got ${words} in place of ${expected[next]}`;
    held.set(name, fields);
  }
  return next < expected.length ? `never got ${expected[next]}` : null;
}
