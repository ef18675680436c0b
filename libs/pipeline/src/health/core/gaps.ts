import { getOrCreate } from '@linepulse/base';

/** Time in which a source took in all that its feed, or one topic of it, gave. */
export interface Listening {
  /** Null for a polled feed. */
  topic: string | null;
  sinceMs: number;
  untilMs: number;
  /** The code of what had kept the source from listening before. */
  after: string;
}

/** Time from which a feed's input, or some of it, never reached the statistics. */
export interface Gap {
  sinceMs: number;
  untilMs: number;
  code: string;
  message: string;
}

const REASONS: Record<string, string> = {
  'not-listening': 'Nothing was reading the feed.',
  'disk-full': 'The feed was paused, because the disk was nearly full.',
  'backlog-full': 'The feed was paused, because too much was waiting in Redis.',
  'dropped-messages': 'Messages were dropped, because they could not be passed on for too long.',
  'connection-lost': 'The connection to the broker was lost.',
  'set-aside': 'A message was set aside, because Linepulse failed on reading it.',
};

export const gapOf = (code: string, sinceMs: number, untilMs: number): Gap => ({
  sinceMs,
  untilMs,
  code,
  message: REASONS[code] ?? `The feed could not be read (${code}).`,
});

/** The time between the stretches of each topic, oldest first. Gaps of one cause that overlap are one. */
export function gapsBetween(stretches: readonly Listening[]): Gap[] {
  const heardUntilMs = new Map<string | null, number>();
  const holes: Gap[] = [];
  for (const { topic, sinceMs, untilMs, after } of stretches.toSorted((a, b) => a.sinceMs - b.sinceMs)) {
    const lastMs = heardUntilMs.get(topic) ?? sinceMs;
    if (lastMs < sinceMs) holes.push(gapOf(after, lastMs, sinceMs));
    heardUntilMs.set(topic, Math.max(lastMs, untilMs));
  }
  const latest = new Map<string, Gap>();
  return holes
    .sort((a, b) => a.sinceMs - b.sinceMs)
    .filter((hole) => {
      if (hole.sinceMs > (latest.get(hole.code)?.untilMs ?? 0)) latest.delete(hole.code);
      const joined = getOrCreate(latest, hole.code, () => hole);
      joined.untilMs = Math.max(joined.untilMs, hole.untilMs);
      return joined === hole;
    });
}
