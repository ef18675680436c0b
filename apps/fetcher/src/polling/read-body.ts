import {
  brokenClockFinding,
  type FeedClock,
  judgeSnapshot,
  openFeed,
  packSnapshot,
} from '@linepulse/formats/gtfs-realtime';
import type { FeedReview, Finding, PackedSnapshot, Reject } from '@linepulse/model';
import { type PreparedBody, prepareForArchive, type RawBody, type Runtime } from '@linepulse/pipeline';
import type { Timetable } from '@linepulse/timetable';

export type Reading = { feedClock: FeedClock } & (
  | {
      result: 'accepted';
      snapshot: PackedSnapshot;
      review: FeedReview;
      timetableIds: string[];
      forArchive: PreparedBody;
    }
  | { result: 'not-modified' | 'duplicate' | 'regressed' }
);

interface Receipt {
  body: RawBody;
  receivedAtMs: number;
  feedClock: FeedClock;
  timetables: readonly Timetable[];
}

/** Decodes the entities only of a body whose header is newer than the last. A bad body throws `InputError`. */
export function readBody(runtime: Runtime, { body, receivedAtMs, feedClock, timetables }: Receipt): Reading {
  const { redact } = runtime;
  const feed = openFeed(body.bytes);
  const { headerTime, digest } = feed;
  const { verdict, time, clock } = judgeSnapshot(feedClock, { headerTime, digest, receivedAtMs });
  if (verdict !== 'accepted') return { result: verdict, feedClock: clock };

  const forArchive = prepareForArchive(runtime, body);
  const { snapshot, findings, matchedShare, plannedShare } = packSnapshot(feed, time, timetables);
  // Dead letters and findings quote the feed, and a feed may repeat its key.
  const safeReject = (reject: Reject): Reject => ({ ...reject, id: redact(reject.id), detail: redact(reject.detail) });
  const safeFinding = (finding: Finding): Finding => ({
    ...finding,
    message: redact(finding.message),
    example: finding.example && redact(finding.example),
  });
  return {
    result: verdict,
    feedClock: clock,
    snapshot: { ...snapshot, rejects: snapshot.rejects.map(safeReject) },
    forArchive,
    timetableIds: timetables.map(({ id }) => id),
    review: {
      findings: [brokenClockFinding(clock) ?? [], findings].flat().map(safeFinding),
      matchedShare,
      plannedShare,
    },
  };
}
