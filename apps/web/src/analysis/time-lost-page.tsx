import type { RunningTime } from '@linepulse/api/answers';
import { useMemo, useRef } from 'react';
import { Link } from 'wouter';
import { derived } from '../api/outcome.ts';
import { useList } from '../api/queries.ts';
import { countOf, formatCount, formatDelay, formatDuration, formatSpeed } from '../format/quantities.ts';
import { bandOf, SPEED_BANDS } from '../format/scales.ts';
import { HeatMapCard } from '../lines/heat-map-card.tsx';
import { setParameters, useChoice, useParameters, useViewUrl } from '../shell/urls.ts';
import { DataCard, fieldsOf } from '../ui/data-card.tsx';
import { Legend } from '../ui/delay.tsx';
import { LineBadge } from '../ui/line-badge.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, figureColumn, Table } from '../ui/table.tsx';
import { AnalysisPage, useFilters } from './filters.tsx';
import { RunningTimeCard } from './running-time-card.tsx';
import { StretchMap } from './stretch-map.tsx';
import { COUNTS_LOSS, LEAST_TRIPS, LOSS_BANDS, STRETCH_FIELDS, stretchKey, stretchName } from './stretches.ts';

const MEASURES = [
  { value: 'lost', label: 'Time lost' },
  { value: 'speed', label: 'Speed' },
] as const;

const SCALES = {
  lost: { bands: LOSS_BANDS, worseWay: 1, colorOf: ({ lost }: RunningTime) => bandOf(LOSS_BANDS, lost ?? 0).color },
  speed: {
    bands: SPEED_BANDS.map((band) => ({ ...band, label: `${band.label} km/h` })),
    worseWay: -1,
    colorOf: ({ speed }: RunningTime) => bandOf(SPEED_BANDS, speed ?? 0).color,
  },
};

export default function TimeLostPage() {
  const filters = useFilters();
  const { line } = filters;
  const [measure, setMeasure] = useChoice('measure', MEASURES, 'lost');
  const query = useList<RunningTime>('running-times', filters, { refresh: 'seldom' });
  const ranked = useMemo(
    () =>
      (query.data ?? [])
        .filter((row) => row.count >= LEAST_TRIPS && row[measure] !== null)
        .sort((a, b) => SCALES[measure].worseWay * ((b[measure] ?? 0) - (a[measure] ?? 0))),
    [query.data, measure],
  );
  const directions = line === null ? [] : [...new Set(query.data?.map(({ direction }) => direction ?? undefined))];
  return (
    <AnalysisPage
      view="time-lost"
      note="Where trips fall behind. Choose a line to see at what hours, and what its timetable should allow."
    >
      <DataCard
        title="Stretches"
        counts={`${COUNTS_LOSS} The worst come first, and those with under ${LEAST_TRIPS} trips are left out.`}
        query={derived(query, () => ranked)}
        actions={<Segmented label="Colour and rank by" options={MEASURES} value={measure} onChange={setMeasure} />}
        csv={(rows) =>
          fieldsOf(rows, ...STRETCH_FIELDS, 'lost', 'speed', 'planned', 'mean').map((row) => ({ ...filters, ...row }))
        }
      >
        {(rows) =>
          rows.length > 0 ? (
            <Stretches rows={rows} scale={SCALES[measure]} />
          ) : (
            <Empty title="No stretch has enough trips for these days and hours">
              It takes {LEAST_TRIPS} trips seen at two stops in a row, and a timetable with stop times.
            </Empty>
          )
        }
      </DataCard>
      {line !== null && <RunningTimeCard filters={filters} />}
      {directions.map((direction) => (
        <HeatMapCard key={direction ?? ''} filters={{ ...filters, direction }} namesDirection />
      ))}
    </AnalysisPage>
  );
}

function Stretches({ rows, scale }: { rows: RunningTime[]; scale: (typeof SCALES)['lost'] }) {
  const [urlOf, filters] = [useViewUrl(), useFilters()];
  const asked = useParameters().get('stretch');
  const chosen = rows.find((row) => stretchKey(row) === asked);
  const mapSide = useRef<HTMLDivElement>(null);
  function choose(row: RunningTime) {
    setParameters({ stretch: row === chosen ? null : stretchKey(row) });
    // On a phone, or far down the list, the map is out of sight.
    mapSide.current?.scrollIntoView({ block: 'nearest' });
  }
  const columns: Column<RunningTime>[] = [
    {
      title: 'Stretch',
      className: 'name',
      cell: (row) => (
        <span className="row">
          {row.line !== null && (
            <Link href={urlOf('time-lost', { ...filters, line: row.line })}>
              <LineBadge id={row.line} name={row.lineName} />
            </Link>
          )}
          <button type="button" className="link" aria-pressed={row === chosen} onClick={() => choose(row)}>
            {stretchName(row)}
          </button>
        </span>
      ),
    },
    figureColumn('Lost', ({ lost }) => lost, formatDelay),
    figureColumn('Speed', ({ speed }) => speed, formatSpeed),
    figureColumn('Trips', ({ count }) => count, formatCount, 'number optional'),
  ];
  return (
    <div className="stretches">
      <div className="stack" ref={mapSide}>
        <StretchMap stretches={rows} colorOf={scale.colorOf} chosen={chosen} />
        <Legend items={scale.bands} />
        <p className={chosen ? 'notice' : 'muted'} role="status">
          {chosen
            ? `Line ${chosen.lineName ?? chosen.line}, ${stretchName(chosen)}: planned ${formatDuration(chosen.planned)}, observed ${formatDuration(chosen.mean)}, ${formatSpeed(chosen.speed)}. The delay changes by ${formatDelay(chosen.lost)}, over ${countOf(chosen.count, 'trip')}.`
            : 'Each direction is drawn on its own right, and the worst five stretches are bold. Choose one to see its times.'}
        </p>
      </div>
      <div className="stack">
        <Table columns={columns} rows={rows} keyOf={stretchKey} pageSize={12} />
      </div>
    </div>
  );
}
