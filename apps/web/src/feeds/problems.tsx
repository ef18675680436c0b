import type { Health } from '@linepulse/api/answers';
import { formatTime, secondsOf } from '../format/time.ts';
import { useNetwork } from '../shell/network.ts';

/** Each with its cause, its time and what to do. */
export function Problems({ problems }: Pick<Health, 'problems'>) {
  const { timeZone } = useNetwork();
  return problems.map(({ code, feed, severity, message, advice, since }) => (
    <p key={`${code} ${feed}`} className="notice" data-tone={severity === 'fault' ? 'bad' : 'warning'}>
      <strong>{message}</strong> {advice} {since && `Since ${formatTime(secondsOf(since), timeZone, 'full')}.`}
    </p>
  ));
}
