import type { TimeDistance } from '@linepulse/api/answers';
import { secondsOf } from '../format/time.ts';

type Call = TimeDistance['trips'][number]['calls'][number];
export type Run = { time: number; stopIndex: number }[];

/** The unbroken runs of a trip's times. A stop that was not seen ends one, so that no line is drawn over it. */
export function runsOf(calls: readonly Call[], kind: 'planned' | 'actual'): Run[] {
  const runs: Run[] = [[]];
  for (const call of calls) {
    const times = [call[`${kind}Arrival`], call[`${kind}Departure`]].filter((time) => time !== null);
    runs.at(-1)?.push(...times.map((time) => ({ time: secondsOf(time), stopIndex: call.stopIndex })));
    if (times.length === 0 && !call.skipped) runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}
