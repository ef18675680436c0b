import type { Stop } from '@linepulse/api/answers';
import { useMemo } from 'react';
import { useAnswer, useLines } from '../../api/queries.ts';
import { search } from '../../format/search.ts';
import { knownLines } from '../../live/lists.ts';
import { useLiveNetwork } from '../../live/use-live.ts';
import type { Place } from '../camera.ts';

const MOST_OF_A_KIND = 4;
/** Platforms and entrances are among them, and are left out. */
const STOPS_ASKED = 200;

export interface Match {
  kind: 'line' | 'stop' | 'vehicle';
  id: string;
  name: string;
  note: string | null | undefined;
  places(): Place[];
}

export function useMatches(text: string): { matches: Match[]; isSearching: boolean } {
  const live = useLiveNetwork();
  const timetabled = useLines();
  const { data, isLoading } = useAnswer<{ data: Stop[] }>(
    'stops',
    { q: text, limit: STOPS_ASKED },
    { enabled: text !== '', refresh: 'never' },
  );

  const matches = useMemo(() => {
    if (text === '') return [];
    const moving = [...live.vehicles.values()];
    const lines = search(knownLines(timetabled, live), text, ({ name, longName }) => [name, longName ?? null]).map(
      ({ id, name, longName }): Match => ({
        kind: 'line',
        id,
        name,
        note: longName,
        places: () => moving.map(({ vehicle }) => vehicle).filter(({ line }) => line === id),
      }),
    );
    const stations = data?.data.filter(({ id, station }) => id === station) ?? [];
    const stops = search(stations, text, ({ name, code }) => [name, code]).map(
      (stop): Match => ({
        kind: 'stop',
        id: stop.id,
        name: stop.name ?? stop.id,
        note: stop.code,
        places: () => [stop],
      }),
    );
    const vehicles = search(moving, text, ({ vehicle }) => [vehicle.label, vehicle.id]).map(
      (found): Match => ({
        kind: 'vehicle',
        id: found.key,
        name: `Vehicle ${found.vehicle.label ?? found.vehicle.id}`,
        note: found.vehicle.line && `on ${found.vehicle.lineName ?? found.vehicle.line}`,
        places: () => [found.vehicle],
      }),
    );
    return [lines, stops, vehicles].flatMap((kind) => kind.slice(0, MOST_OF_A_KIND));
  }, [text, live, timetabled, data]);

  return { matches, isSearching: isLoading };
}
