import type { Commit } from '@linepulse/engine';
import { type FeedReview, type PackedSnapshot, toSeconds } from '@linepulse/model';
import { countUnderWay, type Timetable } from '@linepulse/timetable';
import type { Broker } from './broker.ts';
import type { SourceStatus } from './health/core/facts.ts';
import { SOME_TRIPS } from './health/core/feed-problems.ts';
import { followFlow } from './health/core/flow.ts';
import type { FeedRef, NetworkKeys } from './keys.ts';
import { OFFSET } from './offsets.ts';

/** A review as it may be stored and shown: its findings quote the feed, and a feed may repeat its key. */
export const redactReview = (review: FeedReview, redact: (text: string) => string): FeedReview => ({
  ...review,
  findings: review.findings.map((finding) => ({
    ...finding,
    message: redact(finding.message),
    example: finding.example && redact(finding.example),
  })),
});

/** Dead letters quote the feed too. */
export const redactRejects = (snapshot: PackedSnapshot, redact: (text: string) => string): PackedSnapshot => ({
  ...snapshot,
  rejects: snapshot.rejects.map((reject) => ({ ...reject, id: redact(reject.id), detail: redact(reject.detail) })),
});

/** What the timetable expects of a feed now. Sources note it whether or not anything new has come. */
export function planStatus([timetable]: readonly Timetable[], nowMs: number): Partial<SourceStatus> {
  const plannedTrips = countUnderWay(timetable, toSeconds(nowMs));
  return { plannedTrips, ...(plannedTrips !== null && plannedTrips < SOME_TRIPS && { quietAtMs: nowMs }) };
}

const STATUS = 'status:';
const POLLS = 'polls:';

export function writeSourceStatus(commit: Commit, keys: NetworkKeys, feed: string, status: Partial<SourceStatus>) {
  const fields = Object.entries(status).flatMap(([name, value]) => [STATUS + name, JSON.stringify(value)]);
  commit.addChunked('HSET', keys.source(feed), fields);
}

/** Stores the review of new data, and what it adds to those before. */
export async function noteReview(
  commit: Commit,
  broker: Broker,
  ref: FeedRef,
  review: FeedReview,
  receivedAtMs: number,
) {
  const keys = broker.keys(ref.network);
  const before = JSON.parse((await broker.redis.hget(keys.source(ref.feed), `${STATUS}flow`)) ?? 'null');
  writeSourceStatus(commit, keys, ref.feed, { ...review, flow: followFlow(before, review, receivedAtMs) });
}

/** @param result `accepted`, `not-modified`, `duplicate`, `regressed`, or the code of a bad poll */
export function countPoll(commit: Commit, keys: NetworkKeys, feed: string, result: string, count = 1): void {
  commit.add('HINCRBY', keys.source(feed), POLLS + result, count);
  // A feed is wound up by this list, even if none of its bodies ever reached the inbox.
  commit.add('HSETNX', keys.offsets, OFFSET.inboxEntries(feed), 0);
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
