import { type Finding, isoTime, MINUTE, toSeconds } from '@linepulse/model';

const MAX_AHEAD_SECONDS = MINUTE;
/** A steady lead of up to this is a difference of clocks, and may be this machine's. */
const MAX_LEAD_SECONDS = 15 * MINUTE;
/** A lead seems to vary, as a snapshot is some way into its life when it is fetched. */
const LEAD_SLACK_SECONDS = MINUTE;
const BROKEN_AFTER_SECONDS = 5 * MINUTE;
/** A header that moves again, and is no older than this, mends a broken clock. */
const SOUND_LAG_SECONDS = 2 * MINUTE;
/** Enough to see that a few servers behind one address are each repeating their last body. */
const REMEMBERED_BODIES = 4;

/** What a feed remembers between polls to put its snapshots in order. It survives JSON. */
export interface FeedClock {
  accepted: { time: number; digest: string } | null;
  /** The latest different bodies, newest first. */
  recentDigests: readonly string[];
  /** When a new body was first turned away, if none has been accepted since. */
  refusingSince: number | null;
  /** Set while the header is not believed and snapshots take the time of receipt. */
  broken: { since: number; headerTime: number | null } | null;
  /** How far the last new header was ahead of its receipt, if it was. */
  lead?: { seconds: number; headerTime: number; isBelieved: boolean };
}

export const NEW_FEED_CLOCK: FeedClock = { accepted: null, recentDigests: [], refusingSince: null, broken: null };

export interface Poll {
  headerTime: number | null;
  digest: string;
  receivedAtMs: number;
}

export interface Judgement {
  verdict: 'accepted' | 'duplicate' | 'regressed';
  /** The snapshot time, T. */
  time: number;
  /** To be kept whatever the verdict. */
  clock: FeedClock;
}

export function judgeSnapshot(clock: FeedClock, { headerTime, digest, receivedAtMs }: Poll): Judgement {
  const receivedAt = toSeconds(receivedAtMs);
  const lead = leadOf(clock, headerTime, receivedAt);
  const statedTime = headerTime !== null && (lead?.isBelieved ?? true) ? headerTime : receivedAt;
  if (digest === clock.accepted?.digest) return { verdict: 'duplicate', time: clock.accepted.time, clock };

  const isNewBody = !clock.recentDigests.includes(digest);
  const broken = isBroken(clock, statedTime, receivedAt, isNewBody)
    ? { since: clock.broken?.since ?? receivedAt, headerTime }
    : null;
  const time = broken ? receivedAt : statedTime;
  const recentDigests = isNewBody ? [digest, ...clock.recentDigests].slice(0, REMEMBERED_BODIES) : clock.recentDigests;

  const { accepted } = clock;
  if (accepted === null || time > accepted.time) {
    const next = { accepted: { time, digest }, recentDigests, refusingSince: null, broken, lead };
    return { verdict: 'accepted', time, clock: next };
  }
  const refusingSince = clock.refusingSince ?? (isNewBody ? receivedAt : null);
  const verdict = time === accepted.time ? 'duplicate' : 'regressed';
  return { verdict, time, clock: { accepted, recentDigests, refusingSince, broken, lead } };
}

function leadOf({ lead: last }: FeedClock, headerTime: number | null, receivedAt: number): FeedClock['lead'] {
  if (headerTime === null || headerTime <= receivedAt) return undefined;
  const seconds = headerTime - receivedAt;
  // Once believed, a header that is older than the last has only regressed.
  const isSteady = last?.isBelieved
    ? seconds <= last.seconds + LEAD_SLACK_SECONDS || headerTime <= last.headerTime
    : last !== undefined && headerTime > last.headerTime && Math.abs(seconds - last.seconds) <= LEAD_SLACK_SECONDS;
  return { seconds, headerTime, isBelieved: seconds <= MAX_AHEAD_SECONDS || (isSteady && seconds <= MAX_LEAD_SECONDS) };
}

function isBroken(clock: FeedClock, statedTime: number, receivedAt: number, isNewBody: boolean): boolean {
  const { accepted, broken, refusingSince } = clock;
  if (accepted === null || statedTime > accepted.time) return false;
  // A sound header lags a little, so it may never overtake the times of receipt that stood in for it.
  if (broken) return statedTime <= (broken.headerTime ?? 0) || statedTime < receivedAt - SOUND_LAG_SECONDS;
  return isNewBody && refusingSince !== null && receivedAt - refusingSince >= BROKEN_AFTER_SECONDS;
}

/** For the feed's status. */
export const clockFindings = (clock: FeedClock): Finding[] =>
  [brokenClockFinding(clock) ?? [], leadFinding(clock) ?? []].flat();

function leadFinding({ lead }: FeedClock): Finding | null {
  if (!lead || lead.seconds <= MAX_AHEAD_SECONDS) return null;
  const example = `header timestamp ${isoTime(lead.headerTime)}`;
  if (!lead.isBelieved) {
    const message = 'The header timestamp lies in the future and is ignored. Check the clock, and that it is in UTC.';
    return { code: 'header-ahead', message, count: 1, example };
  }
  const message = `The feed's clock is ${lead.seconds} s ahead of this machine's, and is believed. Check both clocks.`;
  return { code: 'clock-ahead', message, count: 1, example };
}

/** Null while its clock is sound. */
export function brokenClockFinding({ broken }: FeedClock): Finding | null {
  if (!broken) return null;
  return {
    code: 'broken-clock',
    message:
      `The header timestamp has stuck or gone back while the data changes, so since ${isoTime(broken.since)} ` +
      'the time of receipt stands in. Set it to the time at which each snapshot is made.',
    count: 1,
    example: broken.headerTime === null ? null : `header timestamp ${isoTime(broken.headerTime)}`,
  };
}
