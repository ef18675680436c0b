import type { ExplainedError } from '@linepulse/base';
import type { FeedReview } from '@linepulse/model';
import type { Flow } from './flow.ts';
import type { Gap } from './gaps.ts';

export type Explanation = Pick<ExplainedError, 'code' | 'message' | 'advice'>;

/** What a feed's source says about itself. It must hold no key: the API shows all of it. */
export interface SourceStatus extends FeedReview {
  /** When the last poll ended, or the last message came. */
  polledAtMs: number;
  nextPollAtMs: number;
  /** When a stream was first listened to. */
  listeningSinceMs: number;
  /** The pace that the source keeps. */
  intervalSeconds: number;
  /** When the last accepted snapshot was received, and its time T. */
  acceptedAtMs: number;
  snapshotTime: number;
  /** Bad polls since the last good one, and when the first of them was. */
  failures: number;
  failingSinceMs: number;
  lastError: Explanation & { atMs: number };
  /** Whether it is holding back because the workers behind it are backlogged. */
  paused: boolean;
  traceId: string | null;
  flow: Flow;
  /** Under way by the timetable at the last poll; null where it cannot tell. */
  plannedTrips: number | null;
  /** When that was last next to nothing. */
  quietAtMs: number;
  /** Bodies that wait for the network's first timetable. */
  heldBodies: number;
}

export interface FeedFacts {
  id: string;
  kind: 'http' | 'mqtt' | 'recording';
  /** Its id and the end of its address. They hint at what a feed is for, until it has held something. */
  name: string;
  source: Partial<SourceStatus>;
  /** The kinds of entity that its differ has ever had from it. */
  hasHeld: string[];
  /** When the oldest message that its differ has not read was received. */
  unreadSinceMs: number | null;
  /** The latest times at which its source was not listening. */
  gaps: Gap[];
}

export interface TimetableFacts {
  /** Of the last check. */
  error: (Explanation & { atMs: number | null }) | null;
  inForce: {
    timeZone: string;
    dates: { first: string; last: string } | null;
  } | null;
}

/** A fault of what all networks share: Redis, the database, the disk or a queue. */
export interface ServiceFault extends Explanation {
  sinceMs: number;
  /** What it makes of every feed; null for a warning. */
  state: 'paused' | 'blocked' | 'degraded' | null;
}

/** All that the judgement of a network's health rests on. */
export interface HealthFacts {
  nowMs: number;
  /** When this process first judged. A source that has never run leaves no time of its own. */
  watchedSinceMs: number;
  /** Whether its data is meant to be of the present, as a replay's is not. */
  isLive: boolean;
  services: ServiceFault[];
  feeds: FeedFacts[];
  timetable: TimetableFacts | null;
  /** When the oldest changes that a shard has not read were received. */
  unaggregatedSinceMs: number | null;
  /** While rows are due in the database: when the writer last had none left. */
  unwrittenSinceMs: number | null;
  archiveStoppedBecause: string | null;
  /** The latest messages that a step threw on and went on without, newest first. */
  setAside: { feed: string | null; detail: string; atMs: number }[];
}
