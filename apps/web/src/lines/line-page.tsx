import type { Line, Punctuality } from '@linepulse/api/answers';
import { MapIcon } from 'lucide-react';
import { Link } from 'wouter';
import { allOf } from '../api/outcome.ts';
import { useLineList, useList } from '../api/queries.ts';
import { asWords } from '../format/quantities.ts';
import { useDateRange } from '../history/date-range.ts';
import { DateRangePicker } from '../history/date-range-picker.tsx';
import { DelayCard } from '../history/delay-card.tsx';
import { HistoryFigures } from '../history/figures.tsx';
import { knownLines } from '../live/lists.ts';
import { useLiveNetwork } from '../live/use-live.ts';
import { useNetwork } from '../shell/network.ts';
import { useViewUrl } from '../shell/urls.ts';
import { AlertsCard } from '../ui/alerts.tsx';
import { LineBadge } from '../ui/line-badge.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { AlongTheLine } from './along-the-line.tsx';

export default function LinePage({ id }: { id: string }) {
  const lines = useLineList();
  const line = lines.data?.find((one) => one.id === id);
  // A line that no timetable names is still known by its trips, now or on the days asked for.
  const parameters = { by: 'line', line: id, ...useDateRange().dates };
  const past = useList<Punctuality>('punctuality', parameters, {
    refresh: 'seldom',
    enabled: lines.isSuccess && !line,
  });
  const isInFeeds = knownLines(new Map(), useLiveNetwork()).some((one) => one.id === id);
  if (line || (lines.data && (isInFeeds || past.data?.length))) return <KnownLine id={id} line={line} />;
  return (
    <Page title="Line" actions={lines.data && <DateRangePicker />}>
      <Loaded query={allOf(lines, past)}>
        {() => (
          <Empty title="There is no such line">Neither the timetable nor a trip on these days has the id “{id}”.</Empty>
        )}
      </Loaded>
    </Page>
  );
}

function KnownLine({ id, line }: { id: string; line: Line | undefined }) {
  const { agencies } = useNetwork();
  const urlOf = useViewUrl();
  const { chosen } = useDateRange();
  const agency = agencies.find((one) => one.id === line?.agency)?.name;
  return (
    <Page
      title={`Line ${line?.name ?? id}`}
      heading={
        <>
          <LineBadge id={id} /> {line?.longName !== line?.name && line?.longName}
        </>
      }
      note={line ? [asWords(line.mode), agency].filter(Boolean).join(' · ') : 'No timetable names this line.'}
      actions={
        <>
          <DateRangePicker />
          <Link className="button" href={urlOf('time-lost', { line: id, ...chosen })}>
            Where time is lost
          </Link>
          <Link className="button" href={urlOf('map', { line: id })}>
            <MapIcon aria-hidden /> On the map
          </Link>
        </>
      }
    >
      <HistoryFigures dimension="line" id={id} />
      <DelayCard dimension="line" id={id} />
      <AlongTheLine line={id} />
      <AlertsCard line={id} />
    </Page>
  );
}
