import { getOrCreate } from '@linepulse/base';
import { formatCount } from '../format/quantities.ts';
import { distinctTrips } from '../live/lists.ts';
import { useLive } from '../live/use-live.ts';
import { LineLink } from '../ui/line-badge.tsx';
import { Card } from '../ui/page.tsx';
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

/** What can be said of each line without knowing any delay. */
export function LinesNow() {
  const live = useLive();
  const tallies = new Map<string, Tally>();
  const tallyOf = (id: string, name: string | null) =>
    getOrCreate(tallies, id, () => ({ id, name, vehicles: 0, running: 0, cancelled: 0 }));
  for (const { vehicle } of live.vehicles.values()) {
    if (vehicle.line !== null) tallyOf(vehicle.line, vehicle.lineName).vehicles += 1;
  }
  for (const { line, lineName, status } of distinctTrips(live)) {
    if (line !== null && (status === 'running' || status === 'cancelled')) tallyOf(line, lineName)[status] += 1;
  }
  if (tallies.size === 0) return null;
  const busiest = [...tallies.values()].sort((a, b) => b.running - a.running || b.vehicles - a.vehicles);
  return (
    <Card title="Lines now" note="Their vehicles and trips in the feeds, the busiest first.">
      <Table columns={COLUMNS} rows={busiest} keyOf={({ id }) => id} pageSize={10} />
    </Card>
  );
}
