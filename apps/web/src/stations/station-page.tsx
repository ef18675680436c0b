import type { Punctuality, Stop } from '@linepulse/api/answers';
import { MapIcon } from 'lucide-react';
import { Link } from 'wouter';
import { useList } from '../api/queries.ts';
import { byName, formatCount } from '../format/quantities.ts';
import { DateRangePicker, useDateRange } from '../history/date-range.tsx';
import { DelayCard } from '../history/delay-card.tsx';
import { HistoryFigures } from '../history/figures.tsx';
import { punctualityColumns } from '../history/punctuality-columns.tsx';
import { useViewUrl } from '../shell/urls.ts';
import { AlertsCard } from '../ui/alerts.tsx';
import { showDelay } from '../ui/delay.tsx';
import { LineLink } from '../ui/line-badge.tsx';
import { ListCard } from '../ui/list-card.tsx';
import { Card, Empty, Page } from '../ui/page.tsx';
import { type Column, figureColumn, Table } from '../ui/table.tsx';
import { Approaching } from './approaching.tsx';

export default function StationPage({ id }: { id: string }) {
  const urlOf = useViewUrl();
  const stop = useList<Stop>('stops', { id }, { refresh: 'never' }).data?.[0];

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
        <AlertsCard about={{ stop: id }} />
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
    figureColumn('Visits', ({ observed }) => observed, formatCount, 'number optional'),
    ...punctualityColumns<Punctuality>((row) => row),
    figureColumn('Mean delay', ({ meanDelay }) => meanDelay, showDelay),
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
