import type { Punctuality } from '@linepulse/api/answers';
import { MapIcon } from 'lucide-react';
import { Link } from 'wouter';
import { useList } from '../api/queries.ts';
import { Board } from '../departures/board.tsx';
import { byName, formatCount } from '../format/quantities.ts';
import { useDateRange } from '../history/date-range.ts';
import { DateRangePicker } from '../history/date-range-picker.tsx';
import { DelayCard } from '../history/delay-card.tsx';
import { HistoryFigures } from '../history/figures.tsx';
import { COUNTS } from '../history/meanings.ts';
import { Lack, PUNCTUALITY_FIELDS, punctualityColumns } from '../history/punctuality-columns.tsx';
import { useNetwork } from '../shell/network.ts';
import { useViewUrl } from '../shell/urls.ts';
import { DataCard, fieldsOf } from '../ui/data-card.tsx';
import { LineLink } from '../ui/line-badge.tsx';
import { Card, Page } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, figureColumn, Table } from '../ui/table.tsx';
import { KnownStop, usePlace } from './known-stop.tsx';

const MOST_DEPARTURES = 5;

export default function StationPage({ id }: { id: string }) {
  const { origin } = useNetwork();
  const urlOf = useViewUrl();
  const query = usePlace(id);
  const stop = query.data;

  return (
    <Page
      title={stop ? (stop.name ?? id) : 'Station'}
      note={stop && (stop.code ? `Station · ${stop.code}` : 'Station')}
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
      <KnownStop id={id} query={query}>
        {({ station }) => (
          <>
            {origin !== 'stored' && (
              <Card
                title="Departures"
                note="From now, whatever the dates."
                actions={
                  <Link className="button" href={urlOf('departures', { stop: id })}>
                    More departures
                  </Link>
                }
              >
                <Board stop={id} most={MOST_DEPARTURES} />
              </Card>
            )}
            <HistoryFigures dimension="station" id={station} />
            <StationLines station={station} />
            <DelayCard dimension="station" id={station} />
          </>
        )}
      </KnownStop>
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
      cell: (row) => (
        <>
          {row.line && <LineLink id={row.line} name={row.lineName} parameters={chosen} />}
          <Lack row={row} />
        </>
      ),
    },
    figureColumn('Visits', ({ observed }) => observed, formatCount, 'number optional'),
    ...punctualityColumns<Punctuality>((row) => row),
  ];
  return (
    <DataCard
      title="Lines"
      counts={`${COUNTS.all} ${COUNTS.seen}`}
      query={useList<Punctuality>('punctuality', parameters, { refresh: 'seldom' })}
      csv={(rows) => fieldsOf(rows, 'line', 'lineName', ...PUNCTUALITY_FIELDS).map((row) => ({ station, ...row }))}
    >
      {(rows) =>
        rows.length > 0 ? (
          <Table
            columns={columns}
            rows={rows.toSorted((a, b) => byName(a.lineName ?? '', b.lineName ?? ''))}
            keyOf={({ line }) => line ?? ''}
          />
        ) : (
          <Empty title="No data for these days">No visit to this station is stored.</Empty>
        )
      }
    </DataCard>
  );
}
