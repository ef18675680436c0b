import { randomUUID } from 'node:crypto';
import { at } from '@linepulse/base';
import { Commit } from '@linepulse/engine';
import { DAY } from '@linepulse/model';
import { type Health, type Runtime, readHealth } from '@linepulse/pipeline';
import { STATISTICS } from '@linepulse/statistics';
import { closedWindows } from './closed-windows.ts';
import { type FeedWatch, watchFeeds } from './core/feeds.ts';
import { type LineWatch, watchLines } from './core/lines.ts';
import { bodyOf, feedEvent, lineEvent, type WebhookEvent } from './core/messages.ts';
import { queueOldest } from './deliver.ts';
import { entryFields, type Receiver, receiversOf } from './receiver.ts';

/** After a longer gap between looks, nobody knows whether a feed's state has held. */
const LONGEST_GAP_MS = 60_000;
const MAX_WAITING_MESSAGES = 10_000;
/** Only the keys of a webhook that has left the config go untouched for so long. */
const FORGOTTEN_AFTER_SECONDS = 30 * DAY;

interface State {
  lookedAtMs: number;
  /** The end of the last window that was judged. */
  judgedUntil: number;
  feeds: [string, FeedWatch][];
  lines: [string, LineWatch][];
}

const NOTHING_TOLD: State = { lookedAtMs: 0, judgedUntil: 0, feeds: [], lines: [] };

function feedEvents(state: State, health: Health, nowMs: number): WebhookEvent[] {
  const watches = new Map(state.feeds);
  if (nowMs - state.lookedAtMs > LONGEST_GAP_MS) for (const watch of watches.values()) watch.differsSinceMs = null;
  const changed = watchFeeds(watches, health.feeds, nowMs);
  Object.assign(state, { lookedAtMs: nowMs, feeds: [...watches] });
  return changed.map(feedEvent);
}

async function lineEvents(runtime: Runtime, receiver: Receiver, state: State, health: Health): Promise<WebhookEvent[]> {
  const { network, delaySeconds } = receiver;
  const windows = await closedWindows(runtime, network.id, state.judgedUntil);
  const last = windows.at(-1);
  if (!last) return [];
  const watches = new Map(state.lines);
  const isEveryFeedHeard = health.feeds.every((feed) => feed.state === 'ok' || feed.state === 'degraded');
  const changes = watchLines(watches, windows, { limitSeconds: delaySeconds, isEveryFeedHeard });
  const [timetable] = changes.length > 0 ? await runtime.timetables.inUse(network.id) : [];
  Object.assign(state, { judgedUntil: last.start + last.seconds, lines: [...watches] });
  return changes.map((change) => lineEvent(change, timetable?.lines.get(change.line)?.name ?? null, delaySeconds));
}

/** Stores what a receiver has been told together with the messages that tell it, unless another look came first. */
async function record(
  runtime: Runtime,
  receiver: Receiver,
  version: string | null,
  state: State,
  events: WebhookEvent[],
) {
  const { stateKey, messagesKey, network } = receiver;
  const madeAtMs = runtime.clock();
  const commit = new Commit()
    .expect(stateKey, 'version', version)
    .add('HSET', stateKey, 'version', randomUUID(), 'state', JSON.stringify(state));
  for (const event of events) {
    const body = bodyOf(event, network, madeAtMs, runtime.redact);
    const fields = entryFields({ id: `msg_${randomUUID()}`, type: event.type, madeAtMs, body });
    commit.add('XADD', messagesKey, 'MAXLEN', MAX_WAITING_MESSAGES, '*', ...fields);
  }
  for (const key of [stateKey, messagesKey]) commit.add('EXPIRE', key, FORGOTTEN_AFTER_SECONDS);
  return commit.run(runtime.broker.redis);
}

/** Looks at a network once for all of its receivers, and gives the number of new messages. */
export async function watchNetwork(runtime: Runtime, network: string): Promise<number> {
  const { broker, clock } = runtime;
  const receivers = receiversOf(runtime, network);
  if (receivers.length === 0) return 0;
  // Before the facts, so that a slow look cannot follow a later one with older facts.
  const stored = await Promise.all(receivers.map(({ stateKey }) => broker.redis.hgetall(stateKey)));
  const health = at(await readHealth(runtime, [at(receivers, 0).network], STATISTICS), 0);
  const hasDatabase = !health.problems.some(({ code }) => code.startsWith('database-'));
  const failures: unknown[] = [];
  let count = 0;
  for (const [index, receiver] of receivers.entries()) {
    const { version = null, state: text = JSON.stringify(NOTHING_TOLD) } = at(stored, index);
    const state: State = JSON.parse(text);
    const events = receiver.on.includes('feed') ? feedEvents(state, health, clock()) : [];
    if (receiver.on.includes('delay') && hasDatabase) {
      // A failing database is just when word of a failed feed must get out.
      await lineEvents(runtime, receiver, state, health).then(
        (ofLines) => events.push(...ofLines),
        (error) => failures.push(error),
      );
    }
    if (await record(runtime, receiver, version, state, events)) count += events.length;
    // At every look, which makes up for a job that was lost or never added.
    await queueOldest(broker, receiver);
  }
  if (failures.length > 0) throw failures[0];
  return count;
}
