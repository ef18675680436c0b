import type { Alert, Departure } from '@linepulse/api/answers';
import { TriangleAlert, Users } from 'lucide-react';
import { allOf } from '../api/outcome.ts';
import { useList } from '../api/queries.ts';
import { useParameters } from '../shell/urls.ts';
import { Alerts, gravestFirst } from '../ui/alerts.tsx';
import { Destination } from '../ui/line-badge.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Due, timeOfAnswer } from './due.tsx';
import { crowdingOf } from './wording.ts';

const HOURS_AHEAD = 3;

/** The next departures at a stop's station, and the alerts that bear on them. */
export function Board({ stop, most }: { stop: string; most: number }) {
  const soon = useList<Departure>('departures', { stop, within: `${HOURS_AHEAD}h` }, { refresh: 'often' });
  const now = timeOfAnswer(soon);
  const shown = soon.data?.slice(0, most) ?? [];
  const hasPlatforms = new Set(shown.map(({ stopName }) => stopName)).size > 1;
  return (
    <>
      <Loaded query={soon} subject="Departures">
        {() =>
          shown.length === 0 ? (
            <Empty title={`No departure is known in the next ${HOURS_AHEAD} hours`}>
              Neither the timetable nor a working feed has one.
            </Empty>
          ) : (
            <ol className="calls" aria-label="Next departures">
              {shown.map((departure) => (
                <li key={`${departure.tripKey} ${departure.sequence} ${departure.stop}`}>
                  <Service departure={departure} namesPlatform={hasPlatforms} />
                  <Due call={departure} now={now} />
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
      <BoardAlerts stop={stop} departures={shown} />
    </>
  );
}

function Service({ departure, namesPlatform }: { departure: Departure; namesPlatform: boolean }) {
  const crowding = crowdingOf(departure);
  return (
    <div>
      <span className="row">
        <Destination of={departure} otherwise="Destination not given" />
      </span>
      <small>
        {(namesPlatform || departure.plannedStop !== null) && (
          <span dir="auto">From {departure.stopName ?? departure.stop}</span>
        )}
        {crowding && (
          <span>
            <Users aria-hidden /> {crowding}
          </span>
        )}
        {departure.isAdded && <span>Extra trip</span>}
        {departure.alerts.length > 0 && (
          <span title={departure.alerts.flatMap(({ header }) => header ?? []).join('\n')}>
            <TriangleAlert aria-hidden /> Alert
          </span>
        )}
      </small>
    </div>
  );
}

/** They come in the browser's language, or in the URL's `lang`. */
function BoardAlerts({ stop, departures }: { stop: string; departures: Departure[] }) {
  const lang = useParameters().get('lang');
  const named = departures.flatMap(({ alerts }) => alerts);
  const ofStop = useList<Alert>('alerts', { stop, lang });
  const all = useList<Alert>('alerts', { lang }, { refresh: 'seldom', enabled: named.length > 0 });
  return (
    <Loaded query={allOf(ofStop, named.length > 0 ? all : ofStop)} subject="Alerts" isQuiet>
      {([here, others]) => {
        const isAmong = (some: Pick<Alert, 'id' | 'feed'>[], { id, feed }: Alert) =>
          some.some((one) => one.id === id && one.feed === feed);
        const alerts = [...here, ...others.filter((alert) => isAmong(named, alert) && !isAmong(here, alert))];
        return alerts.length > 0 && <Alerts alerts={gravestFirst(alerts)} />;
      }}
    </Loaded>
  );
}
