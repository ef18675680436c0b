import type { Punctuality } from '@linepulse/api/answers';
import { ArrowLeftRight } from 'lucide-react';
import { RunningTimeCard } from '../analysis/running-time-card.tsx';
import { useList } from '../api/queries.ts';
import { useDateRange } from '../history/date-range.ts';
import { lackOf } from '../history/meanings.ts';
import { setParameters, useParameters } from '../shell/urls.ts';
import { Card } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { HeadwaysCard } from './headways-card.tsx';
import { HeatMapCard, type LineDirection } from './heat-map-card.tsx';
import { TripsCard } from './trips-card.tsx';

/** The views that take one direction at a time. Its directions are those of the whole range, not of its last day. */
export function AlongTheLine({ line }: { line: string }) {
  const { dates } = useDateRange();
  const parameters = { by: 'direction,day,hour', stops: 'all', line, ...dates };
  const query = useList<Punctuality>('punctuality', parameters, { refresh: 'seldom' });
  const asked = useParameters().get('direction');
  const hours = query.data ?? [];
  if (hours.length === 0) {
    return (
      <Card title="Along the line">
        <Loaded query={query}>
          {() => <Empty title={lackOf(undefined)}>Nothing is stored of this line’s trips.</Empty>}
        </Loaded>
      </Card>
    );
  }
  const directions = [...new Set(hours.flatMap(({ direction }) => direction ?? []))];
  const direction = directions.find((value) => String(value) === asked) ?? directions[0];
  const other = directions.find((value) => value !== direction);
  return (
    <>
      <div className="section-heading">
        <Heading line={line} direction={direction} />
        {other !== undefined && (
          <button type="button" className="button" onClick={() => setParameters({ direction: String(other) })}>
            <ArrowLeftRight aria-hidden /> Other direction
          </button>
        )}
      </div>
      <TripsCard
        line={line}
        direction={direction}
        hours={hours.filter((row) => row.direction === (direction ?? null))}
      />
      <HeatMapCard filters={{ line, direction, ...dates }} />
      <RunningTimeCard filters={{ line, direction, ...dates }} />
      <HeadwaysCard line={line} direction={direction} />
    </>
  );
}

function Heading({ line, direction }: LineDirection) {
  const parameters = { by: 'station', stops: 'all', line, direction, ...useDateRange().dates };
  const last = useList<Punctuality>('punctuality', parameters, { refresh: 'seldom' }).data?.findLast(
    ({ order }) => order !== null,
  );
  if (direction === undefined) return <h2>All trips, as none names its direction</h2>;
  return <h2>{last ? `Towards ${last.stationName ?? last.station}` : `Direction ${direction}`}</h2>;
}
