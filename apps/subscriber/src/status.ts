import type { InputError } from '@linepulse/base';
import type { Commit } from '@linepulse/engine';
import type { FeedReview } from '@linepulse/model';
import {
  countPoll,
  type FeedRef,
  followFlow,
  noteListening,
  planStatus,
  type Runtime,
  redactReview,
  type SourceStatus,
  writeSourceStatus,
} from '@linepulse/pipeline';
import type { Timetable } from '@linepulse/timetable';
import type { MessageBuffer } from './buffer.ts';
import { Stretches } from './stretches.ts';

/** What a replica has to say about a feed, until Redis takes it. Only changes go, so a standby overwrites nothing. */
export class Status {
  readonly stretches = new Stretches();
  #changed: Partial<SourceStatus> = {};
  #counts = new Map<string, number>();
  #heard = { count: 0, leftOut: 0 };
  #flow: SourceStatus['flow'] | null = null;
  #listeningSinceMs: number | undefined;
  #failures = 0;
  #lastCode: string | null = null;
  #isPaused: boolean | null = null;
  readonly #name: string;

  constructor(
    private readonly runtime: Runtime,
    private readonly ref: FeedRef,
  ) {
    this.#name = `Feed ${ref.network}/${ref.feed}`;
  }

  get hasUnwritten(): boolean {
    return Object.keys(this.#changed).length + this.#counts.size > 0 || this.stretches.hasEnded;
  }

  subscribed(topics: readonly string[]): void {
    this.stretches.subscribed(topics, this.runtime.clock());
    if (this.#failures > 0) this.runtime.log.info(`${this.#name} is connected again`);
    this.#failures = 0;
    this.#lastCode = null;
    this.#listeningSinceMs ??= this.runtime.clock();
    this.#set({ failures: 0, intervalSeconds: 1, listeningSinceMs: this.#listeningSinceMs });
  }

  failed({ code, message: unredacted, advice }: InputError): void {
    const { clock, log, redact } = this.runtime;
    const message = redact(unredacted);
    this.stretches.lost(clock());
    if (code !== this.#lastCode) log.warn(`${this.#name}: ${message} ${advice}`);
    this.#lastCode = code;
    this.#set({
      ...(this.#failures === 0 && { failingSinceMs: clock() }),
      failures: ++this.#failures,
      polledAtMs: clock(),
      lastError: { code, message, advice, atMs: clock() },
    });
    this.count(code);
  }

  accepted(receivedAtMs: number, snapshotTime: number, traceId: string | null): void {
    this.#set({ polledAtMs: receivedAtMs, acceptedAtMs: receivedAtMs, snapshotTime, traceId });
    this.count('accepted');
  }

  count(result: string, count = 1): void {
    this.#counts.set(result, (this.#counts.get(result) ?? 0) + count);
  }

  paused(isPaused: boolean): void {
    if (isPaused !== this.#isPaused) this.#set({ paused: isPaused });
    this.#isPaused = isPaused;
  }

  takeDropped(buffer: MessageBuffer): void {
    if (buffer.dropped === 0) return;
    const message = 'Messages were dropped: Redis was away or backlogged for longer than the buffer lasts.';
    const advice = 'Check that Redis, the differ, the aggregator and the database are running.';
    const code = 'dropped-messages';
    if (code !== this.#lastCode) this.runtime.log.error(`${this.#name}: ${message} ${advice}`);
    this.#lastCode = code;
    this.#set({ lastError: { code, message, advice, atMs: this.runtime.clock() } });
    this.count(code, buffer.dropped);
    buffer.dropped = 0;
  }

  /** Counts a batch towards the next review. */
  heard(usable: number, leftOut: number): void {
    this.#heard.count += usable;
    this.#heard.leftOut += leftOut;
  }

  /** Gives the review as it may be shown. */
  reviewed(review: FeedReview, receivedAtMs: number): FeedReview {
    const shown = redactReview(review, this.runtime.redact);
    const { count, leftOut } = this.#heard;
    this.#heard = { count: 0, leftOut: 0 };
    // Each message is news, so only their absence can be told.
    const vehicle = { count, active: 0, leftOut, digest: receivedAtMs };
    const content = { trip: { count: 0, active: 0, leftOut: 0, digest: 0 }, vehicle };
    this.#flow = followFlow(this.#flow, { ...shown, content }, receivedAtMs);
    this.#set({ ...shown, content, flow: this.#flow });
    return shown;
  }

  planned(timetables: readonly Timetable[]): void {
    this.#set(planStatus(timetables, this.runtime.clock()));
  }

  /** The changes so far, as writes for a commit that stores the last of what was received up to a time. */
  take(storedUntilMs: number): (commit: Commit) => void {
    const stretches = this.stretches.take(storedUntilMs, this.runtime.clock());
    const [changed, counts] = [this.#changed, this.#counts];
    [this.#changed, this.#counts] = [{}, new Map()];
    const keys = this.runtime.broker.keys(this.ref.network);
    return (commit) => {
      writeSourceStatus(commit, keys, this.ref.feed, changed);
      for (const stretch of stretches) noteListening(commit, keys, this.ref.feed, stretch);
      for (const [result, count] of counts) countPoll(commit, keys, this.ref.feed, result, count);
    };
  }

  #set(changed: Partial<SourceStatus>): void {
    Object.assign(this.#changed, changed);
  }
}
