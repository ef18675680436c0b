import type { Area } from '@linepulse/api/answers';
import { useList } from '../../api/queries.ts';
import { describeDelay, formatDelay, formatSpeed } from '../../format/quantities.ts';
import { formatTime, secondsOf } from '../../format/time.ts';
import { LIVE_DELAY } from '../../history/meanings.ts';
import { useNetwork } from '../../shell/network.ts';
import { setParameters } from '../../shell/urls.ts';
import { CsvButton, fieldsOf } from '../../ui/data-card.tsx';
import { Facts } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Column, figureColumn, Table } from '../../ui/table.tsx';
import { useMapOptions } from '../options.ts';
import { Details } from './details.tsx';

/** As `area` in the URL, it opens the ranking with no area chosen. */
export const ALL_AREAS = '';

export const useAreas = () => useList<Area>('areas', { span: useMapOptions().span }, { refresh: 'seldom' });

/** Hexagons have no names, so they are told apart by their place in the ranking. */
const slowestFirst = (areas: Area[]) =>
  areas
    .filter(({ speed }) => speed !== null)
    .sort((a, b) => (a.speed ?? 0) - (b.speed ?? 0))
    .map((area, index) => ({ ...area, name: area.name ?? `Hexagon ${index + 1}` }));

const COLUMNS: Column<Area>[] = [
  {
    title: 'Area',
    className: 'name',
    cell: ({ id, name }) => (
      <button type="button" className="link" onClick={() => setParameters({ area: id })}>
        {name}
      </button>
    ),
    sortBy: ({ name }) => name,
  },
  figureColumn('Speed', ({ speed }) => speed, formatSpeed),
  figureColumn(LIVE_DELAY, ({ delay }) => delay, formatDelay),
];

/** The chosen area, over all of them from the slowest. */
export function AreaDetails({ id, onClose }: { id: string; onClose(): void }) {
  const { timeZone } = useNetwork();
  const query = useAreas();
  const ranked = slowestFirst(query.data ?? []);
  const chosen = [...ranked, ...(query.data ?? [])].find((area) => area.id === id);
  const { from, asOf } = ranked[0] ?? {};
  return (
    <Details label="Areas" heading={chosen?.name ?? 'Areas by speed'} onClose={onClose}>
      <Loaded query={query}>
        {() => (
          <>
            {chosen && chosen.speed !== null ? (
              <Facts facts={{ Speed: formatSpeed(chosen.speed), [LIVE_DELAY]: describeDelay(chosen.delay) }} />
            ) : (
              id !== ALL_AREAS && <p className="notice">Too few positions were reported there to give a speed.</p>
            )}
            {from && asOf ? (
              <>
                <div className="row spread">
                  <p className="muted">
                    Means of all vehicles, halts included, from {formatTime(secondsOf(from), timeZone, 'dayAndMinute')}{' '}
                    to {formatTime(secondsOf(asOf), timeZone, 'minute')}.
                  </p>
                  <CsvButton of="area speeds" rows={fieldsOf(ranked, 'from', 'asOf', 'id', 'name', 'speed', 'delay')} />
                </div>
                <Table columns={COLUMNS} rows={ranked} keyOf={(area) => area.id} name="areas" />
              </>
            ) : (
              <Empty title="No speeds yet">They need a few minutes of positions.</Empty>
            )}
          </>
        )}
      </Loaded>
    </Details>
  );
}
