/** A feed may have this many missing entities of a type, or this many times what one snapshot holds if that is more. */
const MAX_MISSING = { entities: 1_000, snapshots: 3 };

/**
 * A feed that gives new ids in each snapshot would leave all of them behind until they are evicted. Past the limit,
 * those that went missing first go early, a whole snapshot's at a time, so that the order of records decides nothing.
 *
 * @returns the number of the last snapshot whose missing entities must go, or null if none must
 */
export function lastSnapshotToForget(
  records: Iterable<[string, { missingSince: number | null }]> & { size: number },
  liveCount: number,
): number | null {
  let missingCount = records.size - liveCount;
  if (missingCount <= Math.max(MAX_MISSING.entities, MAX_MISSING.snapshots * liveCount)) return null;
  const counts = new Map<number, number>();
  for (const [, { missingSince }] of records) {
    if (missingSince !== null) counts.set(missingSince, (counts.get(missingSince) ?? 0) + 1);
  }
  // A feed that has gone empty holds nothing now, and all that it lost at once may come back.
  const limit = Math.max(MAX_MISSING.entities, MAX_MISSING.snapshots * Math.max(liveCount, ...counts.values()));
  let last: number | null = null;
  for (const [number, count] of [...counts].sort(([a], [b]) => a - b)) {
    if (missingCount <= limit) break;
    missingCount -= count;
    last = number;
  }
  return last;
}
