import type { Finding } from '@linepulse/model';

/** Readings of one measure, in a form that can be added up. */
export type Tally = [count: number, sum: number, max: number];

export const MEASURES = [
  /** From a snapshot's time to its receipt, in seconds. */
  'age',
  /** From one accepted snapshot to the next. */
  'interval',
  /** From a vehicle's own timestamp to the snapshot's time. */
  'positionAge',
  /** From one report of a vehicle to its next. */
  'positionInterval',
  'matchedShare',
  'plannedShare',
  /** The rest are 1 or 0 for each entity, so that their mean is a share. */
  'implausibleTrip',
  'stalePosition',
  'impossiblePosition',
] as const;
export type Measure = (typeof MEASURES)[number];

/** How one feed did in one hour of snapshot time. */
export interface QualityHour {
  start: number;
  /** Counts up with everything added, so that of two copies the fuller one can be told. */
  messages: number;
  snapshots: number;
  tallies: Partial<Record<Measure, Tally>>;
  /** Each as it was when most entities showed it. */
  findings: Finding[];
}

export type FeedQualityHour = QualityHour & { feed: string };

export function note(hour: QualityHour, measure: Measure, value: number, count = 1): void {
  if (count > 0) addTally(hour, measure, count, value * count, value);
}

export function addTally({ tallies }: QualityHour, measure: Measure, count: number, sum: number, max: number): void {
  const tally = tallies[measure] ?? [0, 0, max];
  tallies[measure] = tally;
  tally[0] += count;
  tally[1] += sum;
  tally[2] = Math.max(tally[2], max);
}

export function noteFindings(hour: QualityHour, findings: readonly Finding[]): void {
  for (const finding of findings) {
    const index = hour.findings.findIndex(({ code }) => code === finding.code);
    if (index < 0) hour.findings.push(finding);
    else if (finding.count >= (hour.findings[index]?.count ?? 0)) hour.findings[index] = finding;
  }
}

export const newQualityHour = (start: number): QualityHour => ({
  start,
  messages: 0,
  snapshots: 0,
  tallies: {},
  findings: [],
});

/** Several hours of one feed as one span. */
export function mergeQuality(start: number, hours: readonly QualityHour[]): QualityHour {
  const merged = newQualityHour(start);
  for (const { messages, snapshots, tallies, findings } of hours) {
    merged.messages += messages;
    merged.snapshots += snapshots;
    for (const measure of MEASURES) if (tallies[measure]) addTally(merged, measure, ...tallies[measure]);
    noteFindings(merged, findings);
  }
  return merged;
}

export function meanOf({ tallies }: QualityHour, measure: Measure): number | null {
  const tally = tallies[measure];
  return tally ? tally[1] / tally[0] : null;
}
