import type { Alert, Punctuality, Stop } from '@linepulse/api/answers';
import { MapIcon } from 'lucide-react';
import { Link, Redirect } from 'wouter';
import { useList } from '../api/queries.ts';
import { byName, formatCount } from '../format/quantities.ts';
import { useDateRange } from '../history/date-range.ts';
import { DateRangePicker } from '../history/date-range-picker.tsx';
import { DelayCard } from '../history/delay-card.tsx';
import { HistoryFigures } from '../history/figures.tsx';
import { punctualityColumns } from '../history/punctuality-columns.tsx';
import { useParameters, useViewUrl } from '../shell/urls.ts';
import { Alerts } from '../ui/alerts.tsx';
import { Delay } from '../ui/delay.tsx';
import { LineLink } from '../ui/line-badge.tsx';
import { ListCard } from '../ui/list-card.tsx';
import { Card, Page } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { Approaching } from './approaching.tsx';

export default function StationPage() {
  const id = useParameters().get('id');
  const urlOf = useViewUrl();
  return id ? <StationHistory key={id} id={id} /> : <Redirect to={urlOf('lines')} replace />;
}

function StationHistory({ id }: { id: string }) {
  const urlOf = useViewUrl();
  const stop = useList<Stop>('stops', { id }, { refresh: 'never' }).data?.[0];
  const { data: alerts = [] } = useList<Alert>('alerts', { stop: id });
  return (
    <Page
      title={stop?.name ?? id}
      note={stop?.code ? `Station · ${stop.code}` : 'Station'}
      actions={
        <>
          <DateRangePicker />
          {stop && stop.lat !== null && (
            <Link className="button" href={`${urlOf('map', { stop: id })}#15/${stop.lat}/${stop.lon}`}>
              <MapIcon aria-hidden /> On the map
            </Link>
          )}
        </>
      }
    >
      <HistoryFigures dimension="station" id={id} />
      <StationLines station={id} />
      <DelayCard dimension="station" id={id} />
      <div className="columns">
        <Card title="Next to call here" note="Right now.">
          <Approaching station={id} />
        </Card>
        {alerts.length > 0 && (
          <Card title="Alerts" note="Active now.">
            <Alerts alerts={alerts} />
          </Card>
        )}
      </div>
    </Page>
  );
}

function StationLines({ station }: { station: string }) {
  const { dates, chosen } = useDateRange();
  const parameters = { by: 'line', stops: 'all', station, ...dates };
  const columns: Column<Punctuality>[] = [
    {
      title: 'Line',
      className: 'name',
      cell: ({ line, lineName }) => line && <LineLink id={line} name={lineName} parameters={chosen} />,
    },
    {
      title: 'Visits',
      className: 'number optional',
      cell: ({ observed }) => formatCount(observed),
      sortBy: ({ observed }) => observed,
    },
    ...punctualityColumns<Punctuality>((row) => row),
    {
      title: 'Mean delay',
      className: 'number',
      cell: ({ meanDelay }) => <Delay seconds={meanDelay} />,
      sortBy: ({ meanDelay }) => meanDelay,
    },
  ];
  return (
    <ListCard<Punctuality>
      title="Lines"
      note="Their observed departures here. Seen is the share of planned visits that were observed."
      path="punctuality"
      parameters={parameters}
      refresh="seldom"
    >
      {(rows) =>
        rows.length > 0 ? (
          <Table
            columns={columns}
            rows={rows.toSorted((a, b) => byName(a.lineName ?? '', b.lineName ?? ''))}
            keyOf={({ line }) => line ?? ''}
          />
        ) : (
          <Empty title="No timetabled line called here on these days" />
        )
      }
    </ListCard>
  );
}
