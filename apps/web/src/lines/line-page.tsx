import type { Alert } from '@linepulse/api/answers';
import { MapIcon } from 'lucide-react';
import { Link, Redirect } from 'wouter';
import { useLines, useList } from '../api/queries.ts';
import { asWords } from '../format/quantities.ts';
import { DateRangePicker } from '../history/date-range-picker.tsx';
import { DelayCard } from '../history/delay-card.tsx';
import { HistoryFigures } from '../history/figures.tsx';
import { useNetwork } from '../shell/network.ts';
import { useParameters, useViewUrl } from '../shell/urls.ts';
import { Alerts } from '../ui/alerts.tsx';
import { LineBadge } from '../ui/line-badge.tsx';
import { Card, Page } from '../ui/page.tsx';
import { AlongTheLine } from './along-the-line.tsx';

export default function LinePage() {
  const id = useParameters().get('id');
  const urlOf = useViewUrl();
  return id ? <LineHistory key={id} id={id} /> : <Redirect to={urlOf('lines')} replace />;
}

function LineHistory({ id }: { id: string }) {
  const { agencies } = useNetwork();
  const urlOf = useViewUrl();
  const line = useLines().get(id);
  const { data: alerts = [] } = useList<Alert>('alerts', { line: id });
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
      {alerts.length > 0 && (
        <Card title="Alerts" note="Active now.">
          <Alerts alerts={alerts} />
        </Card>
      )}
    </Page>
  );
}
