import { ChartLine, Maximize, Search, X } from 'lucide-react';
import { Link } from 'wouter';
import { useNetwork } from '../shell/network.ts';
import { useParameters, useViewUrl } from '../shell/urls.ts';
import { KnownStop, usePlace } from '../stations/known-stop.tsx';
import { Card, Page, PageTitle } from '../ui/page.tsx';
import { Board } from './board.tsx';
import { FindStop } from './find-stop.tsx';

const MOST_ON_PAGE = 20;
const MOST_ON_WALL = 8;

export default function DeparturesPage() {
  const parameters = useParameters();
  const stop = parameters.get('stop');
  if (!stop) return <FindStop />;
  return parameters.has('wall') ? <Wall id={stop} /> : <StopBoard id={stop} />;
}

function StopBoard({ id }: { id: string }) {
  const urlOf = useViewUrl();
  const query = usePlace(id);
  const stop = query.data;
  const actions = (
    <>
      <Link className="button" href={urlOf('departures')}>
        <Search aria-hidden /> Other stop
      </Link>
      {stop && (
        <>
          <Link className="button" href={urlOf('station', { id: stop.station })}>
            <ChartLine aria-hidden /> Punctuality
          </Link>
          <Link className="button" href={urlOf('departures', { stop: id, wall: 1 })}>
            <Maximize aria-hidden /> Wall
          </Link>
        </>
      )}
    </>
  );
  return (
    <Page title={stop ? (stop.name ?? id) : 'Departures'} note={stop?.code && `Stop ${stop.code}`} actions={actions}>
      <KnownStop id={id} query={query}>
        {() => (
          <Card title="Departures" note="A scheduled time is the timetable’s alone: no feed tells of that trip now.">
            <Board stop={id} most={MOST_ON_PAGE} />
          </Card>
        )}
      </KnownStop>
    </Page>
  );
}

/** Fills the window, to be read from afar. */
function Wall({ id }: { id: string }) {
  const { credit, origin } = useNetwork();
  const query = usePlace(id);
  const title = query.data ? (query.data.name ?? id) : 'Departures';
  return (
    <div className="wall">
      <PageTitle title={title} />
      <div className="row spread">
        <h1 dir="auto">{title}</h1>
        <Link className="icon-button" aria-label="Leave the wall" href={useViewUrl()('departures', { stop: id })}>
          <X aria-hidden />
        </Link>
      </div>
      <KnownStop id={id} query={query}>
        {() => <Board stop={id} most={MOST_ON_WALL} />}
      </KnownStop>
      <p className="muted">
        {origin !== 'live' && 'These are not live departures of a real city. '}
        {credit && `Data: ${credit}`}
      </p>
    </div>
  );
}
