import { MINUTE, MOVING_KINDS, type MovingKind, toSeconds } from '@linepulse/model';
import type { Explanation, FeedFacts, HealthFacts } from './facts.ts';
import { usualGapMs } from './flow.ts';
import { explanationOf, type Problem } from './problem.ts';

const MISSED_UPDATES = 3;
const LEAST_PATIENCE_MS = 2 * MINUTE * 1000;
/** One or two vehicles may well stand still for a while. */
const PATIENCE_WITH_FEW_MS = 5 * MINUTE * 1000;
const LONGEST_LAG_SECONDS = 5 * MINUTE;
/** Fewer trips under way than this are next to nothing. */
export const SOME_TRIPS = 3;

const NOUNS = { trip: 'trip updates', vehicle: 'positions' };
const OLD_CODES = { trip: 'old-trip-updates', vehicle: 'old-positions' };
const NAME_HINTS = { trip: /trip/i, vehicle: /vehicle|position/i };
const TELL_PUBLISHER = 'If service is running, tell the publisher.';

type Staleness = Explanation & Pick<Problem, 'sinceMs'>;

function timeSince(ms: number, { nowMs }: HealthFacts): string {
  const minutes = Math.floor((nowMs - ms) / 1000 / MINUTE);
  if (minutes < 180) return `${minutes} minutes`;
  return minutes < 72 * 60 ? `${Math.floor(minutes / 60)} hours` : `${Math.floor(minutes / 60 / 24)} days`;
}

function patienceMs({ source }: FeedFacts, kinds: readonly MovingKind[] = MOVING_KINDS): number {
  const gapsMs = kinds.map((kind) => usualGapMs(source.flow?.[kind]));
  return Math.max(LEAST_PATIENCE_MS, MISSED_UPDATES * Math.max((source.intervalSeconds ?? 0) * 1000, ...gapsMs));
}

function kindsSeen({ source, hasHeld }: FeedFacts): MovingKind[] {
  return MOVING_KINDS.filter((kind) => source.flow?.[kind] || source.content?.[kind].leftOut || hasHeld.includes(kind));
}

/** None for a feed of alerts, which can rightly be empty, or stay the same for days. */
export function kindsExpected(feed: FeedFacts, { feeds }: HealthFacts): MovingKind[] {
  const seen = kindsSeen(feed);
  if (seen.length > 0) return seen;
  if (feed.kind === 'mqtt') return ['vehicle'];
  if (feed.hasHeld.includes('alert') || /alert/i.test(feed.name)) return [];
  const hinted = MOVING_KINDS.find((kind) => NAME_HINTS[kind].test(feed.name));
  if (hinted) return [hinted];
  return feeds.some((other) => kindsSeen(other).length > 0) ? [] : ['trip'];
}

/** How many trips the feed should be telling of; null without a timetable. */
function tripsPlanned(feed: FeedFacts, kind: MovingKind, { feeds, nowMs }: HealthFacts): number | null {
  const { plannedTrips = null, quietAtMs = 0, flow } = feed.source;
  // A source that died in the night must not make it night for ever.
  if (plannedTrips !== null && plannedTrips < SOME_TRIPS && nowMs - quietAtMs > patienceMs(feed)) return null;
  // Where feeds share a timetable, the night buses of one say nothing of the ferries of another.
  const isShared = feeds.some((other) => other !== feed && kindsSeen(other).includes(kind));
  return plannedTrips === null || !isShared
    ? plannedTrips
    : Math.round(plannedTrips * (flow?.[kind]?.plannedShare ?? 0));
}

function isQuiet(feed: FeedFacts, kind: MovingKind, facts: HealthFacts): boolean {
  const planned = tripsPlanned(feed, kind, facts);
  // A stream that has fallen silent leaves its last vehicles behind.
  const active = feed.kind === 'mqtt' ? 0 : feed.source.content?.[kind].active;
  return planned !== null && planned < SOME_TRIPS && !active;
}

/** Snapshots arrive, but are the trips or the vehicles in them of any use? */
function stalenessOfKind(feed: FeedFacts, kind: MovingKind, facts: HealthFacts): Staleness | null {
  const { content, flow, findings = [], quietAtMs = 0 } = feed.source;
  if (!content || !flow) return null;
  const { count, active, leftOut } = content[kind];
  const last = flow[kind];
  const planned = tripsPlanned(feed, kind, facts);
  const isAllLeftOut = count === 0 && leftOut > 0;
  if (isQuiet(feed, kind, facts)) return null;

  const old = findings.find(({ code }) => code === OLD_CODES[kind]);
  if (old) return { ...explanationOf(old), sinceMs: flow.foundSinceMs[old.code] ?? null };

  const sinceMs = Math.max(last?.changedAtMs ?? flow.startedAtMs, active > 0 ? 0 : quietAtMs);
  const isBusy = Math.max(planned ?? 0, last?.active ?? 0, isAllLeftOut ? leftOut : 0) >= SOME_TRIPS;
  const hasFew = count > 0 && count < SOME_TRIPS;
  const waitMs = Math.max(patienceMs(feed, [kind]), isBusy && !hasFew ? 0 : PATIENCE_WITH_FEW_MS);
  if (facts.nowMs - sinceMs < waitMs) return null;
  if (isAllLeftOut) {
    const reason = findings.toSorted((a, b) => b.count - a.count)[0];
    const { message = '', advice = TELL_PUBLISHER } = reason ? explanationOf(reason) : {};
    return {
      code: 'all-left-out',
      message: `None of the ${NOUNS[kind]} can be used. ${message}`.trim(),
      advice,
      sinceMs,
    };
  }
  if (count === 0) {
    const though =
      planned === null ? `${last?.active} were under way a moment before` : `${planned} planned trips are under way`;
    const message = `The feed has no ${NOUNS[kind]}, though ${though}.`;
    return isBusy ? { code: 'feed-empty', message, advice: TELL_PUBLISHER, sinceMs } : null;
  }
  const message = `New snapshots arrive, but their ${NOUNS[kind]} have not changed for ${timeSince(sinceMs, facts)}.`;
  const advice = 'Tell the publisher that the system behind the feed has stopped.';
  return isBusy || last?.active ? { code: 'feed-frozen', message, advice, sinceMs } : null;
}

function stalenessOf(feed: FeedFacts, facts: HealthFacts): Staleness | null {
  const { acceptedAtMs, snapshotTime, heldBodies, quietAtMs = 0, content } = feed.source;
  const holds = (kind: MovingKind) => feed.kind !== 'mqtt' && Boolean(content?.[kind].count);
  const kinds = kindsExpected(feed, facts).filter((kind) => holds(kind) || !isQuiet(feed, kind, facts));
  if (kinds.length === 0) return null;
  if (acceptedAtMs === undefined) {
    const sinceMs = Math.max(feed.source.listeningSinceMs ?? facts.nowMs, quietAtMs);
    const advice = "Check the feed's topics.";
    if (facts.nowMs - sinceMs <= LEAST_PATIENCE_MS) return null;
    return { code: 'nothing-new', message: 'The broker has sent nothing yet.', advice, sinceMs };
  }
  if (facts.nowMs - Math.max(acceptedAtMs, kinds.some(holds) ? 0 : quietAtMs) > patienceMs(feed)) {
    const message = `Nothing new for ${timeSince(acceptedAtMs, facts)}.`;
    return { code: 'nothing-new', message, advice: TELL_PUBLISHER, sinceMs: acceptedAtMs };
  }
  if (facts.isLive && snapshotTime && toSeconds(acceptedAtMs) - snapshotTime > LONGEST_LAG_SECONDS) {
    const message = `The newest snapshot is ${timeSince(snapshotTime * 1000, facts)} old.`;
    const advice = "Check this machine's clock. If it is right, tell the publisher.";
    return { code: 'feed-behind', message, advice, sinceMs: snapshotTime * 1000 };
  }
  if (heldBodies) return null;
  return kinds.map((kind) => stalenessOfKind(feed, kind, facts)).find(Boolean) ?? null;
}

/** Why a feed's source has no fresh data to pass on, if it has none. */
export function sourceProblem(feed: FeedFacts, facts: HealthFacts): Problem | null {
  const { paused, failures, failingSinceMs, lastError, polledAtMs, nextPollAtMs } = feed.source;
  const own = { feed: feed.id, cause: 'installation', sinceMs: polledAtMs ?? null } as const;
  if (paused) {
    const advice = 'Check that the differ, the aggregator and the database are running.';
    return { ...own, state: 'paused', code: 'backlog-full', message: 'Too much is waiting in Redis.', advice };
  }
  if (failures && lastError) {
    const { atMs, ...error } = lastError;
    const cause = ['internal-error', 'timetable-unavailable'].includes(error.code) ? 'installation' : 'feed';
    return { ...own, ...error, cause, state: 'failing', sinceMs: failingSinceMs ?? atMs };
  }
  const isOld = (ms: number | undefined) => ms !== undefined && facts.nowMs - ms > patienceMs(feed, []);
  if (nextPollAtMs && isOld(polledAtMs) && facts.nowMs - nextPollAtMs > LEAST_PATIENCE_MS / 2) {
    const advice = 'Check that a fetcher is running.';
    return { ...own, state: 'stale', code: 'not-polled', message: 'Nothing is polling this feed.', advice };
  }
  const hasRun =
    feed.kind === 'recording' || (polledAtMs ?? feed.source.listeningSinceMs ?? feed.source.acceptedAtMs) !== undefined;
  if (!hasRun && isOld(facts.watchedSinceMs)) {
    const advice = `Check that a ${feed.kind === 'mqtt' ? 'subscriber' : 'fetcher'} is running, and knows this feed.`;
    const message = 'Nothing has read this feed yet.';
    return { ...own, state: 'stale', code: 'not-polled', message, advice, sinceMs: facts.watchedSinceMs };
  }
  const staleness = stalenessOf(feed, facts);
  return staleness && { ...staleness, feed: feed.id, cause: 'feed', state: 'stale' };
}
