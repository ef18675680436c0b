import { setTimeout as sleep } from 'node:timers/promises';
import { joined } from '@linepulse/base';
import { compareEntryIds } from '@linepulse/engine';
import { ENTITY_TYPES, isoTime } from '@linepulse/model';
import type { Runtime } from '@linepulse/pipeline';
import type { Filter } from '../live/filter.ts';
import type { Mirror, Step, Watcher } from '../live/mirror.ts';
import { CatchUp } from './catch-up.ts';
import { cursorText, NO_CURSOR, parseCursor } from './cursor.ts';
import type { StreamLimits } from './limits.ts';
import { changeMessage, Message } from './message.ts';
import type { Outlet } from './outlet.ts';
import { latestPerVehicle, messagesFor, messagesOfStep } from './steps.ts';

// Changes pile up behind the current state through no fault of the client's, but not without end.
const ALLOWANCE_WHILE_SYNCING = 5;

export interface Wishes extends Filter {
  /** Seconds between deliveries, each with only the latest of a vehicle. */
  every?: number;
}

/** One client's stream: the current state or what it missed, then `synced`, then every step of the mirror. */
export class Subscription implements Watcher {
  #waiting: Message[][] = [];
  #waitingCount = 0;
  #allowance = 0;
  #needsReset = false;
  #wake: (() => void) | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly mirror: Mirror,
    private readonly outlet: Outlet,
    private readonly wishes: Wishes,
    private readonly limits: StreamLimits,
  ) {
    outlet.closed.addEventListener('abort', () => this.#wake?.());
  }

  /** Resolves when the connection has closed. */
  async run(cursor: string | undefined): Promise<void> {
    await this.#awaitMirror(cursor);
    this.mirror.watchers.add(this);
    try {
      if (cursor === undefined) await this.#sendState([]);
      else await this.#resume(cursor);
      while (!this.outlet.closed.aborted) {
        if (this.#needsReset) await this.#sendState([new Message({ cursor: NO_CURSOR, kind: 'reset' })]);
        else if (this.#waiting.length > 0) await this.#sendWaiting();
        else await this.#idle();
      }
    } finally {
      this.mirror.watchers.delete(this);
    }
  }

  step(step: Step): void {
    if (this.wishes.every && this.#waitingCount > this.#allowance) this.#dropReplaced();
    // What is already waiting decides, so that one large snapshot never counts as slowness.
    if (this.#waitingCount > this.#allowance) this.outlet.cutOff('The client was too slow: it fell too far behind.');
    const messages = messagesOfStep(this.wishes, step);
    if (messages.length === 0) return;
    this.#waiting.push(messages);
    this.#waitingCount += messages.length;
    this.#wake?.();
  }

  reset(): void {
    this.#needsReset = true;
    this.#wake?.();
  }

  /** The process that gave the cursor may have read further, and that is no reason for a reset. */
  async #awaitMirror(text: string | undefined): Promise<void> {
    const cursor = parseCursor(text ?? '');
    const { entry } = cursor?.reached ?? cursor?.settled ?? this.mirror.position;
    if (compareEntryIds(entry, this.mirror.position.entry) > 0) await this.mirror.refresh();
  }

  /** From here on, steps wait behind what is about to be sent. Gives the message that ends it. */
  #startSyncing(): Message {
    this.#takeWaiting(Infinity);
    this.#needsReset = false;
    return new Message({ cursor: cursorText({ settled: this.mirror.position }), kind: 'synced' });
  }

  async #sendState(first: Message[]): Promise<void> {
    const synced = this.#startSyncing();
    const { state } = this.mirror;
    const messages = ENTITY_TYPES.flatMap((entity) => state.shown(entity, this.wishes)).map((item) =>
      changeMessage(NO_CURSOR, isoTime(state.timeOf(item.feed)), 'added', item),
    );
    await this.outlet.send([...first, ...messages, synced]);
  }

  async #resume(text: string): Promise<void> {
    const cursor = parseCursor(text);
    if (!cursor) return this.reset();
    const synced = this.#startSyncing();
    const catchUp = new CatchUp(this.runtime, this.mirror, cursor);
    for await (const notices of catchUp) {
      if (this.outlet.closed.aborted) return;
      await this.#deliver(messagesFor(this.wishes, notices));
    }
    if (catchUp.isComplete) await this.outlet.send([synced]);
    else this.reset();
  }

  async #sendWaiting(): Promise<void> {
    const { every } = this.wishes;
    const pause = every && sleep(every * 1000, undefined, { ref: false });
    // The longer this delivery, the more may rightly gather behind it.
    await this.#deliver(this.#takeWaiting(this.limits.backlogMessages + this.#waitingCount));
    await pause;
  }

  /** What will never be sent is no backlog. */
  #dropReplaced(): void {
    const latest = latestPerVehicle(joined(this.#waiting));
    this.#waiting = [latest];
    this.#waitingCount = latest.length;
  }

  #takeWaiting(allowance: number): Message[] {
    this.#waitingCount = 0;
    this.#allowance = Math.min(allowance, ALLOWANCE_WHILE_SYNCING * this.limits.backlogMessages);
    return joined(this.#waiting.splice(0));
  }

  #deliver(messages: Message[]): Promise<void> {
    return this.outlet.send(this.wishes.every ? latestPerVehicle(messages) : messages);
  }

  /** A keep-alive also moves the cursor on, which a quiet filter would leave to grow too old to resume. */
  async #idle(): Promise<void> {
    const isQuiet = await new Promise<boolean>((resolve) => {
      const timer = setTimeout(resolve, this.limits.keepAliveMs, true);
      this.#wake = () => {
        clearTimeout(timer);
        resolve(false);
      };
    });
    if (!isQuiet || this.#waiting.length > 0 || this.#needsReset) return;
    await this.outlet.send([new Message({ cursor: cursorText({ settled: this.mirror.position }), kind: 'keepalive' })]);
  }
}
