import './departures.css';
import type { Departure } from '@linepulse/api/answers';
import { Radio } from 'lucide-react';
import type { Outcome } from '../api/outcome.ts';
import { secondsOf } from '../format/time.ts';
import { useNetwork } from '../shell/network.ts';
import { type Call, standingOf, whenDue } from './wording.ts';

/** The server's time when it answered, since a wall's own clock may be wrong. Null if it is out of date, or predicts nothing. */
export function timeOfAnswer({ data, error }: Outcome<Pick<Departure, 'asOf' | 'ageSeconds'>[]>): number | null {
  const told = data?.find(({ asOf }) => asOf !== null);
  return told?.asOf && !error ? secondsOf(told.asOf) + (told.ageSeconds ?? 0) : null;
}

export function Due({ call, now }: { call: Call; now: number | null }) {
  const { timeZone } = useNetwork();
  return (
    <span className="due" data-status={call.status}>
      <time dateTime={call.expectedTime ?? call.plannedTime ?? undefined}>
        {call.status === 'predicted' && <Radio aria-hidden />}
        {whenDue(call, now, timeZone)}
      </time>
      <small>{standingOf(call)}</small>
    </span>
  );
}
