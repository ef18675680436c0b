import type { TimeDistance } from '@linepulse/api/answers';
import { HOUR, isoTime, MINUTE } from '@linepulse/model';
import { ArrowLeftRight, ChevronLeft, ChevronRight } from 'lucide-react';
import { useAnswer } from '../api/queries.ts';
import { formatTime, secondsOf } from '../format/time.ts';
import { useDateRange } from '../history/date-range.tsx';
import { useNetwork } from '../shell/network.ts';
import { setParameters, useParameters } from '../shell/urls.ts';
import { CsvLink } from '../ui/list-card.tsx';
import { Card, Loaded } from '../ui/page.tsx';
import { HeadwaysCard } from './headways-card.tsx';
import { HeatMapCard } from './heat-map-card.tsx';
import { TimeDistanceDiagram } from './time-distance.tsx';

const SPAN_SECONDS = 1.5 * HOUR;
const ROUND_SECONDS = 10 * MINUTE;

/** The stretch of the date range that the diagram shows: its end, unless the URL says otherwise. */
function useStretch() {
  const range = useDateRange();
  const last = Math.ceil(range.end / ROUND_SECONDS) * ROUND_SECONDS;
  const asked = secondsOf(useParameters().get('until') ?? '');
  const to = asked > range.start && asked < last ? asked : last;
  const moveBy = (seconds: number) => () =>
    setParameters({ until: to + seconds < last ? isoTime(to + seconds) : null });
  return {
    from: to - SPAN_SECONDS,
    to,
    earlier: to - SPAN_SECONDS > range.start ? moveBy(-HOUR) : undefined,
    later: to < last ? moveBy(HOUR) : undefined,
  };
}

/** The views that take one direction at a time. */
export function AlongTheLine({ line }: { line: string }) {
  const { timeZone } = useNetwork();
  const { dates } = useDateRange();
  const { from, to, earlier, later } = useStretch();
  const asked = useParameters().get('direction');
  const query = useAnswer<TimeDistance>(
    'time-distance',
    { line, direction: asked, from: isoTime(from), to: isoTime(to) },
    { keepsPrevious: true },
  );
  const direction = query.data?.direction;
  const other = query.data?.directions.find((value) => value !== null && value !== direction);
  const terminus = query.data?.stops.at(-1);
  return (
    <>
      <div className="section-heading">
        <h2>{terminus ? `Towards ${terminus.name ?? terminus.station}` : 'Along the line'}</h2>
        {other !== undefined && (
          <button type="button" className="button" onClick={() => setParameters({ direction: String(other) })}>
            <ArrowLeftRight aria-hidden /> Other direction
          </button>
        )}
      </div>
      <Card
        title="Planned and observed trips"
        note={`${formatTime(from, timeZone, 'dayAndMinute')} to ${formatTime(to, timeZone, 'minute')}. A trip to the right of its plan is late; lines that close up are bunching.`}
        actions={
          <>
            <button type="button" className="button" aria-label="An hour earlier" disabled={!earlier} onClick={earlier}>
              <ChevronLeft aria-hidden />
            </button>
            <button type="button" className="button" aria-label="An hour later" disabled={!later} onClick={later}>
              <ChevronRight aria-hidden />
            </button>
            <CsvLink of="stop visits" path="visits" parameters={{ line, ...dates }} />
          </>
        }
      >
        <Loaded query={query}>{(diagram) => <TimeDistanceDiagram diagram={diagram} />}</Loaded>
      </Card>
      {!query.isPending && (
        <>
          <HeatMapCard line={line} direction={direction} />
          <HeadwaysCard line={line} direction={direction} />
        </>
      )}
    </>
  );
}
