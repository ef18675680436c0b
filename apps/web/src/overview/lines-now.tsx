import { getOrCreate } from '@linepulse/base';
import { derived } from '../api/outcome.ts';
import { formatCount } from '../format/quantities.ts';
import { distinctTrips } from '../live/lists.ts';
import type { LiveNetwork } from '../live/live-network.ts';
import { useLiveOutcome } from '../live/use-live.ts';
import { DataCard } from '../ui/data-card.tsx';
import { LineLink } from '../ui/line-badge.tsx';
import { Empty } from '../ui/states.tsx';
import { type Column, figureColumn, Table } from '../ui/table.tsx';

interface Tally {
  id: string;
  name: string | null;
  vehicles: number;
  running: number;
  cancelled: number;
}

const COLUMNS: Column<Tally>[] = [
  { title: 'Line', className: 'name', cell: ({ id, name }) => <LineLink id={id} name={name} /> },
  figureColumn('Vehicles', ({ vehicles }) => vehicles, formatCount),
  figureColumn('Running', ({ running }) => running, formatCount),
  figureColumn('Cancelled', ({ cancelled }) => cancelled, formatCount),
];

function busiestFirst(live: LiveNetwork): Tally[] {
  const tallies = new Map<string, Tally>();
  const tallyOf = (id: string, name: string | null) =>
    getOrCreate(tallies, id, () => ({ id, name, vehicles: 0, running: 0, cancelled: 0 }));
  for (const { vehicle } of live.vehicles.values()) {
    if (vehicle.line !== null) tallyOf(vehicle.line, vehicle.lineName).vehicles += 1;
  }
  for (const { line, lineName, status } of distinctTrips(live)) {
    if (line !== null && (status === 'running' || status === 'cancelled')) tallyOf(line, lineName)[status] += 1;
  }
  return [...tallies.values()].sort((a, b) => b.running - a.running || b.vehicles - a.vehicles);
}

/** What can be said of each line without knowing any delay. */
export function LinesNow() {
  return (
    <DataCard
      title="Lines now"
      counts="Their vehicles and trips in the feeds, the busiest first. No live delay is known for the last 24 hours."
      query={derived(useLiveOutcome(), busiestFirst)}
      csv={(rows) => rows}
    >
      {(rows) =>
        rows.length > 0 ? (
          <Table columns={COLUMNS} rows={rows} keyOf={({ id }) => id} pageSize={10} />
        ) : (
          <Empty title="The feeds name no line now" />
        )
      }
    </DataCard>
  );
}
