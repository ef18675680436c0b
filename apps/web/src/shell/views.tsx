import { type ComponentType, lazy } from 'react';
import { Redirect } from 'wouter';
import { allOf } from '../api/outcome.ts';
import { useFeeds } from '../api/queries.ts';
import { useLiveOutcome } from '../live/use-live.ts';
import { Empty, Loaded, Loading } from '../ui/states.tsx';
import { useParameters, useViewUrl, type View } from './urls.ts';

/** For a page about the line or station that the URL names. */
const withId = (Page: ComponentType<{ id: string }>) => () => {
  const id = useParameters().get('id');
  const urlOf = useViewUrl();
  return id ? <Page key={id} id={id} /> : <Redirect to={urlOf('lines')} replace />;
};

// Each view loads its own code, so that the map and the charts do not wait for one another.
const VIEWS = new Map<string, ComponentType>(
  Object.entries({
    map: lazy(() => import('../map/map-page.tsx')),
    overview: lazy(() => import('../overview/overview-page.tsx')),
    lines: lazy(() => import('../lines/lines-page.tsx')),
    line: withId(lazy(() => import('../lines/line-page.tsx'))),
    station: withId(lazy(() => import('../stations/station-page.tsx'))),
    departures: lazy(() => import('../departures/departures-page.tsx')),
    trends: lazy(() => import('../analysis/trends-page.tsx')),
    'time-lost': lazy(() => import('../analysis/time-lost-page.tsx')),
    accuracy: lazy(() => import('../analysis/accuracy-page.tsx')),
    playback: lazy(() => import('../playback/playback-page.tsx')),
    feeds: lazy(() => import('../feeds/feeds-page.tsx')),
  } satisfies Record<View, ComponentType>),
);

export function CurrentView({ view }: { view: string | undefined }) {
  if (view === undefined) return <FirstView />;
  const Page = VIEWS.get(view);
  return Page ? <Page /> : <Empty title="There is no such page">Choose one from the menu.</Empty>;
}

/** The map, unless there is nothing to put on it. */
function FirstView() {
  const [live, feedsQuery] = [useLiveOutcome(), useFeeds()];
  const { data: feeds } = feedsQuery;
  const urlOf = useViewUrl();
  const waiting = (
    <Loaded query={allOf(live, feedsQuery)}>{() => <Loading>Waiting for the first data…</Loading>}</Loaded>
  );
  if (!live.data) return waiting;
  const { vehicles, trips, alerts } = live.data;
  if ([...vehicles.values()].some(({ vehicle }) => vehicle.lat !== null)) return <Redirect to={urlOf('map')} replace />;
  if (!feeds || feeds.some(({ state }) => state === 'starting')) return waiting;
  const isBroken =
    feeds.length > 0 && trips.size + alerts.size === 0 && feeds.every(({ state }) => state === 'failing');
  return <Redirect to={urlOf(isBroken ? 'feeds' : 'overview')} replace />;
}
