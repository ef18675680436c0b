import type { Profiler } from 'node:inspector';

const TOP = 8;

export interface Hotspot {
  name: string;
  /** Of the time in which the main threads were busy. */
  share: number;
}

/** The functions with the most time of their own. */
export function hotspotsOf(profiles: Profiler.Profile[]): Hotspot[] {
  const hits = new Map<string, number>();
  let total = 0;
  for (const { callFrame, hitCount = 0 } of profiles.flatMap(({ nodes }) => nodes)) {
    if (callFrame.functionName === '(idle)') continue;
    const from = /.*node_modules\/((?:@[^/]+\/)?[^/]+)|^(node:.*)/.exec(callFrame.url);
    const name =
      (callFrame.functionName || `line ${callFrame.lineNumber + 1}`) + (from ? ` (${from[1] ?? from[2]})` : '');
    hits.set(name, (hits.get(name) ?? 0) + hitCount);
    total += hitCount;
  }
  const ranked = [...hits].sort((a, b) => b[1] - a[1]);
  return ranked.slice(0, TOP).map(([name, count]) => ({ name, share: count / total }));
}
