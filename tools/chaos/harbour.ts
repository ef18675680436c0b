import { gunzipSync } from 'node:zlib';
import { Archive } from '@linepulse/archiver';
import { HFP } from '@linepulse/formats/hfp';
import { toSeconds } from '@linepulse/model';
import { appendToInbox, type Runtime, readGaps, readSourceStatus } from '@linepulse/pipeline';
import { type MqttBroker, startMqttBroker } from '../testing/mqtt-broker.ts';
import { startTcpGate, type TcpGate } from '../testing/tcp-gate.ts';
import { HARBOUR, HFP_FEED } from './recording.ts';
import type { Scope } from './scope.ts';
import type { Verdict } from './verdict.ts';
import { until } from './wait.ts';

/** A message is on its way for a moment before the connection that would have brought it ends. */
const UNDER_WAY_MS = 1_000;
const NEAR_MS = 15_000;
const EXAMPLES = 5;

/** The MQTT feed. A broker waits for nobody, so it sends by the clock, and keeps what it sent. */
export class Broadcast {
  /** By body, when each message was sent. */
  readonly sentAtMs = new Map<string, number>();
  #timer: NodeJS.Timeout | undefined;

  private constructor(
    private readonly broker: MqttBroker,
    readonly gate: TcpGate,
  ) {}

  static async open(scope: Scope): Promise<Broadcast> {
    const broker = scope.keep(await startMqttBroker());
    return scope.keep(new Broadcast(broker, scope.keep(await startTcpGate(broker.url))));
  }

  async start(): Promise<void> {
    await until('a subscriber was listening', () => this.broker.subscriptions().length > 0);
    let from = toSeconds(Date.now());
    this.#timer = setInterval(() => {
      const to = toSeconds(Date.now());
      const messages = [...HARBOUR.hfpMessages(from, to)].map(({ topic, payload }) => ({ topic, body: payload }));
      from = to;
      for (const { body } of messages) this.sentAtMs.set(body, Date.now());
      void this.broker.publish(messages);
    }, 100);
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}

/** Waits until a message that is sent from now on has been stored. */
export function untilHeard({ broker }: Runtime): Promise<number> {
  const nowMs = Date.now();
  const isHeard = async () => ((await readSourceStatus(broker, HFP_FEED)).acceptedAtMs ?? 0) > nowMs;
  return until('an MQTT message was stored', isHeard);
}

export type Batch = Awaited<ReturnType<Archive['readSegment']>>['entries'][number];

/** The bodies, or the batches of messages, that reached a run, with their times of receipt. */
export async function batchesReceived(dataDir: string, network = HFP_FEED.network): Promise<Batch[]> {
  const archive = Archive.of(dataDir, network);
  const segments = await Promise.all((await archive.segmentFiles()).map((file) => archive.readSegment(file)));
  return [...new Map(segments.flatMap(({ entries }) => entries).map((entry) => [entry.id, entry])).values()];
}

/** Hands batches to the differ, as a subscriber that nothing disturbs would. */
export async function playBatches(runtime: Runtime, batches: Batch[]): Promise<void> {
  const read = HFP.archiveReader(null);
  const timetables = await runtime.timetables.inUse(HFP_FEED.network);
  for (const batch of batches) {
    const { message } = read(batch, timetables);
    await appendToInbox(runtime.broker, HFP_FEED, { message, receivedAtMs: batch.receivedAtMs });
  }
}

/** Every message that was sent before `untilMs` must have been received, or lie in a gap that the product shows. */
export async function judgeLosses(runtime: Runtime, { sentAtMs }: Broadcast, untilMs: number): Promise<Verdict> {
  const lines = (await batchesReceived(runtime.dataDir)).flatMap(({ gzipped }) =>
    gunzipSync(gzipped).toString().split('\n').filter(Boolean),
  );
  const received = new Set(lines.map((line) => line.slice(line.indexOf('{'))));
  const gaps = await readGaps(runtime.broker, HFP_FEED);
  const sent = [...sentAtMs].filter(([, atMs]) => atMs < untilMs);
  const lost = sent.filter(([body]) => !received.has(body));
  const unshown = lost.filter(([, ms]) => !gaps.some((gap) => gap.sinceMs - UNDER_WAY_MS <= ms && ms <= gap.untilMs));
  const madeUp = [...received].filter((body) => !sentAtMs.has(body));
  const gapSeconds = toSeconds(gaps.reduce((sum, gap) => sum + gap.untilMs - gap.sinceMs, 0));
  return {
    check: 'MQTT messages',
    holds: lost.length < sent.length && unshown.length + madeUp.length === 0,
    detail:
      `${lost.length} of ${sent.length} kept from it, ${unshown.length} of them outside its ${gaps.length} gaps ` +
      `of ${gapSeconds} s; ${lines.length - received.size} came twice, ${madeUp.length} were never sent`,
    examples: [...new Set(unshown.map(([, ms]) => ms))].slice(0, EXAMPLES).map((ms) => {
      const near = gaps.filter(({ sinceMs, untilMs }) => sinceMs - NEAR_MS < ms && ms < untilMs + NEAR_MS);
      return `sent at ${ms}, near the gaps ${JSON.stringify(near)}`;
    }),
  };
}
