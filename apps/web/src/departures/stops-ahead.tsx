import type { TripStop } from '@linepulse/api/answers';
import { Link } from 'wouter';
import { useList } from '../api/queries.ts';
import { useViewUrl } from '../shell/urls.ts';
import { Loaded } from '../ui/states.tsx';
import { Due, timeOfAnswer } from './due.tsx';

export function StopsAhead({ tripKey }: { tripKey: string }) {
  const urlOf = useViewUrl();
  const query = useList<TripStop>(`trips/${encodeURIComponent(tripKey)}/stops`, {}, { refresh: 'often' });
  const now = timeOfAnswer(query);
  return (
    <Loaded query={query} subject="The stops ahead" isQuiet>
      {(calls) => {
        const ahead = calls.slice(calls.findLastIndex(({ status }) => status === 'passed') + 1);
        if (ahead.length === 0) return <p className="muted">No stop ahead is known.</p>;
        return (
          <div>
            <h3 className="muted">Stops ahead</h3>
            <ol className="calls" aria-label="Stops ahead">
              {ahead.map((call) => (
                <li key={call.position}>
                  {call.stop === null ? (
                    `Stop ${call.position}`
                  ) : (
                    <Link href={urlOf('departures', { stop: call.stop })} dir="auto">
                      {call.stopName ?? call.stop}
                    </Link>
                  )}
                  <Due call={call} now={now} />
                </li>
              ))}
            </ol>
          </div>
        );
      }}
    </Loaded>
  );
}
