import type { Search, Stop } from '@linepulse/api/answers';
import { useMutation } from '@tanstack/react-query';
import { LocateFixed } from 'lucide-react';
import { Link } from 'wouter';
import { useAnswer, useLines, useList } from '../api/queries.ts';
import { codeBeside } from '../format/names.ts';
import { byName, formatCount } from '../format/quantities.ts';
import { useText, useViewUrl } from '../shell/urls.ts';
import { LineBadge } from '../ui/line-badge.tsx';
import { Card, Page } from '../ui/page.tsx';
import { Empty, Loaded, Loading } from '../ui/states.tsx';

const RADIUS_METRES = 1_000;
const MOST_NEAR = 20;
const MOST_MATCHES = 500;
const MOST_LINES = 10;
const LOCATING = { timeout: 20_000, maximumAge: 30_000, enableHighAccuracy: true };

/** To about ten metres. It stays out of the page's URL, which people share. */
const locate = () =>
  new Promise<string>((resolve, reject) =>
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => resolve(`${coords.latitude.toFixed(4)},${coords.longitude.toFixed(4)}`),
      reject,
      LOCATING,
    ),
  );

export function FindStop() {
  const [text, setText] = useText('q');
  const place = useMutation({ mutationFn: locate, networkMode: 'always' });
  return (
    <Page title="Departures" note="Choose a stop to see what leaves next.">
      <Card title="Find a stop">
        <div className="row find-stop">
          <input
            type="search"
            aria-label="Name or code of a stop"
            placeholder="Name or code"
            maxLength={100}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
          <button
            type="button"
            className="button"
            onClick={() => place.mutate(undefined, { onSettled: () => setText('') })}
          >
            <LocateFixed aria-hidden /> Near me
          </button>
        </div>
        {text.trim() ? (
          <Named text={text} />
        ) : (
          <>
            {place.isPending && <Loading>Finding where you are…</Loading>}
            {place.isError && (
              <Empty title="The browser did not say where you are">
                It needs your permission, and a page served over HTTPS. You can type a stop’s name instead.
              </Empty>
            )}
            {place.data && <Near point={place.data} />}
          </>
        )}
      </Card>
    </Page>
  );
}

function Named({ text }: { text: string }) {
  const urlOf = useViewUrl();
  return (
    <Loaded
      query={useAnswer<Search>('search', { q: text, limit: MOST_MATCHES }, { refresh: 'never', keepsPrevious: true })}
      subject="Stops"
    >
      {({ matches }) => {
        const stops = matches.filter(({ kind }) => kind === 'stop');
        if (stops.length === 0) return <Empty title="No stop matches">Try fewer words.</Empty>;
        return (
          <ul className="calls" aria-label="Stops">
            {stops.map(({ id, name, code }) => (
              <li key={id}>
                <Link href={urlOf('departures', { stop: id })} dir="auto">
                  {name ?? id}
                </Link>
                <span className="muted">{codeBeside(name, code)}</span>
              </li>
            ))}
          </ul>
        );
      }}
    </Loaded>
  );
}

function Near({ point }: { point: string }) {
  const known = useLines();
  const inOrder = (a: string, b: string) => byName(known.get(a)?.name ?? a, known.get(b)?.name ?? b);
  const urlOf = useViewUrl();
  return (
    <Loaded
      query={useList<Stop>('stops', { near: point, radius: RADIUS_METRES }, { refresh: 'never' })}
      subject="Stops"
    >
      {(all) => {
        const stations = all.filter(({ station }, index) => all.findIndex((one) => one.station === station) === index);
        if (stations.length === 0) return <Empty title={`No stop is within ${formatCount(RADIUS_METRES)} m of you`} />;
        return (
          <ul className="calls" aria-label="Stops">
            {stations.slice(0, MOST_NEAR).map(({ id, station, name, distance }) => {
              const platforms = all.filter((one) => one.station === station);
              const lines = [...new Set(platforms.flatMap((one) => one.lines ?? []))].sort(inOrder);
              return (
                <li key={id}>
                  <Link href={urlOf('departures', { stop: station })}>
                    <span dir="auto">{platforms.find((one) => one.id === station)?.name ?? name ?? id}</span>
                    <small>
                      {lines.slice(0, MOST_LINES).map((line) => (
                        <LineBadge key={line} id={line} />
                      ))}
                      {lines.length > MOST_LINES && `+${lines.length - MOST_LINES}`}
                    </small>
                  </Link>
                  <span className="muted">{formatCount(distance)}&nbsp;m</span>
                </li>
              );
            })}
          </ul>
        );
      }}
    </Loaded>
  );
}
