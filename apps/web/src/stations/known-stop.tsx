import type { DelayWindow, Stop } from '@linepulse/api/answers';
import type { ReactNode } from 'react';
import { allOf, derived, type Outcome } from '../api/outcome.ts';
import { useList, useStop } from '../api/queries.ts';
import { useDateRange } from '../history/date-range.ts';
import { useLiveNetwork } from '../live/use-live.ts';
import { Empty, Loaded } from '../ui/states.tsx';

/** A stop of the timetable, or else one that only the feeds name, now or on the days in the URL. Null if none does. */
export function usePlace(id: string): Outcome<Stop | null> {
  const stop = useStop(id);
  const parameters = { dimension: 'station', id, step: 'all', ...useDateRange().times };
  const windows = useList<DelayWindow>('windows', parameters, { enabled: stop.data === null });
  const { trips } = useLiveNetwork();
  if (stop.data) return stop;
  return derived(allOf(stop, windows), ([, past]) =>
    past.length > 0 || [...trips.values()].some(({ station }) => station === id)
      ? { id, station: id, name: null, code: null, lat: null, lon: null, locationType: 0 }
      : null,
  );
}

interface KnownStopProps {
  id: string;
  query: Outcome<Stop | null>;
  children(stop: Stop): ReactNode;
}

export function KnownStop({ id, query, children }: KnownStopProps) {
  return (
    <Loaded query={query}>
      {(stop) =>
        stop ? (
          children(stop)
        ) : (
          <Empty title="There is no such stop">Neither the timetable nor the feeds have the id “{id}”.</Empty>
        )
      }
    </Loaded>
  );
}
