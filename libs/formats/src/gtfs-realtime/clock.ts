import { type Finding, isoTime, MINUTE, toSeconds } from '@linepulse/model';

const MAX_AHEAD_SECONDS = MINUTE;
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
  const believable = headerTime !== null && headerTime <= receivedAt + MAX_AHEAD_SECONDS;
  const statedTime = believable ? headerTime : receivedAt;
  if (digest === clock.accepted?.digest) return { verdict: 'duplicate', time: clock.accepted.time, clock };

  const isNewBody = !clock.recentDigests.includes(digest);
  const broken = isBroken(clock, statedTime, receivedAt, isNewBody)
    ? { since: clock.broken?.since ?? receivedAt, headerTime }
    : null;
  const time = broken ? receivedAt : statedTime;
  const recentDigests = isNewBody ? [digest, ...clock.recentDigests].slice(0, REMEMBERED_BODIES) : clock.recentDigests;

  const { accepted } = clock;
  if (accepted === null || time > accepted.time) {
    const next = { accepted: { time, digest }, recentDigests, refusingSince: null, broken };
    return { verdict: 'accepted', time, clock: next };
  }
  const refusingSince = clock.refusingSince ?? (isNewBody ? receivedAt : null);
  const verdict = time === accepted.time ? 'duplicate' : 'regressed';
  return { verdict, time, clock: { accepted, recentDigests, refusingSince, broken } };
}

function isBroken(clock: FeedClock, statedTime: number, receivedAt: number, isNewBody: boolean): boolean {
  const { accepted, broken, refusingSince } = clock;
  if (accepted === null || statedTime > accepted.time) return false;
  // A sound header lags a little, so it may never overtake the times of receipt that stood in for it.
  if (broken) return statedTime <= (broken.headerTime ?? 0) || statedTime < receivedAt - SOUND_LAG_SECONDS;
  return isNewBody && refusingSince !== null && receivedAt - refusingSince >= BROKEN_AFTER_SECONDS;
}

/** For the feed's status; null while its clock is sound. */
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
