import { Commit } from '@linepulse/engine';
import type { HfpBatch } from '@linepulse/formats/hfp';
import type { FeedReview } from '@linepulse/model';
import { appendToInbox, type Broker, type FeedRef } from '@linepulse/pipeline';

const FORGET_AFTER_MS = 86_400_000;
const LAST_BATCH = 'batch';

export interface Outgoing {
  /** Counts up within one replica. */
  number: number;
  batch: HfpBatch;
  receivedAtMs: number;
  review?: FeedReview;
  /** Adds what must be stored with the batch, once or not at all. */
  alongside(commit: Commit): void | Promise<void>;
}

/** Appends one replica's batches to a feed's inbox. The last one's number is stored with it, and fences a repeat. */
export class Appender {
  readonly #key: string;
  #last: string | null = null;

  constructor(
    private readonly broker: Broker,
    private readonly ref: FeedRef,
    replica: string,
  ) {
    this.#key = broker.keys(ref.network).named(`feed:${ref.feed}:appended:${replica}`);
  }

  /** After a failure, call it again with the same batch: the reply may have been all that was lost. */
  async append({ number, batch, receivedAtMs, review, alongside }: Outgoing): Promise<void> {
    const entry = { message: { type: 'hfp', batch } as const, receivedAtMs, review };
    while (this.#last !== String(number)) {
      const commit = new Commit()
        .expect(this.#key, LAST_BATCH, this.#last)
        .add('HSET', this.#key, LAST_BATCH, number)
        .add('PEXPIRE', this.#key, FORGET_AFTER_MS);
      await alongside(commit);
      const isAppended = await appendToInbox(this.broker, this.ref, entry, commit);
      this.#last = isAppended ? String(number) : await this.broker.redis.hget(this.#key, LAST_BATCH);
    }
  }
}
