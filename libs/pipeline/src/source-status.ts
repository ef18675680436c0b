import type { Commit } from '@linepulse/engine';
import type { FeedReview } from '@linepulse/model';
import type { Broker } from './broker.ts';
import type { FeedRef, NetworkKeys } from './keys.ts';

/** What a feed's source says about itself. It must hold no key: the API shows all of it. */
export interface SourceStatus extends FeedReview {
  /** When the last poll ended, or the last message came. */
  polledAtMs: number;
  nextPollAtMs: number;
  /** The pace that the source keeps. */
  intervalSeconds: number;
  /** When the last accepted snapshot was received, and its time T. */
  acceptedAtMs: number;
  snapshotTime: number;
  /** Bad polls since the last good one. */
  failures: number;
  lastError: { code: string; message: string; advice: string | null; atMs: number };
  /** Whether it is holding back because the workers behind it are backlogged. */
  paused: boolean;
  traceId: string | null;
}

/** A review as it may be stored and shown: its findings quote the feed, and a feed may repeat its key. */
export const redactReview = (review: FeedReview, redact: (text: string) => string): FeedReview => ({
  ...review,
  findings: review.findings.map((finding) => ({
    ...finding,
    message: redact(finding.message),
    example: finding.example && redact(finding.example),
  })),
});

const STATUS = 'status:';
const POLLS = 'polls:';

export function writeSourceStatus(commit: Commit, keys: NetworkKeys, feed: string, status: Partial<SourceStatus>) {
  const fields = Object.entries(status).flatMap(([name, value]) => [STATUS + name, JSON.stringify(value)]);
  commit.addChunked('HSET', keys.source(feed), fields);
}

/** @param result `accepted`, `not-modified`, `duplicate`, `regressed`, or the code of a bad poll */
export function countPoll(commit: Commit, keys: NetworkKeys, feed: string, result: string, count = 1): void {
  commit.add('HINCRBY', keys.source(feed), POLLS + result, count);
}

export async function readSourceStatus(
  broker: Broker,
  { network, feed }: FeedRef,
): Promise<Partial<SourceStatus> & { polls: Record<string, number> }> {
  const fields = Object.entries(await broker.redis.hgetall(broker.keys(network).source(feed)));
  const under = (start: string) =>
    Object.fromEntries(
      fields
        .filter(([field]) => field.startsWith(start))
        .map(([field, json]) => [field.slice(start.length), JSON.parse(json)]),
    );
  return { ...under(STATUS), polls: under(POLLS) };
}
