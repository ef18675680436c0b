import { MapIcon } from 'lucide-react';
import { Link } from 'wouter';
import { useLines } from '../api/queries.ts';
import { asWords } from '../format/quantities.ts';
import { DateRangePicker } from '../history/date-range.tsx';
import { DelayCard } from '../history/delay-card.tsx';
import { HistoryFigures } from '../history/figures.tsx';
import { useNetwork } from '../shell/network.ts';
import { useViewUrl } from '../shell/urls.ts';
import { AlertsCard } from '../ui/alerts.tsx';
import { LineBadge } from '../ui/line-badge.tsx';
import { Page } from '../ui/page.tsx';
import { AlongTheLine } from './along-the-line.tsx';

export default function LinePage({ id }: { id: string }) {
  const { agencies } = useNetwork();
  const urlOf = useViewUrl();
  const line = useLines().get(id);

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
          <Link className="button" href={urlOf('map', { line: id })}>
            <MapIcon aria-hidden /> On the map
          </Link>
        </>
      }
    >
      <HistoryFigures dimension="line" id={id} />
      <DelayCard dimension="line" id={id} />
      <AlongTheLine line={id} />
      <AlertsCard about={{ line: id }} />
    </Page>
  );
}
