import { isLive, type Publication, type Trip } from '@linepulse/model';
import type { Run } from './state.ts';
import type { Step } from './step.ts';

const statusOf = ({ status }: Trip): Run['status'] =>
  status === 'cancelled' || status === 'deleted' ? status : 'listed';

/** Notes when trips enter and leave a feed, and when they are cancelled or restored. Other changes touch nothing. */
export function noteListings(step: Step, { changes, departed }: Publication, time: number, previousTime: number): void {
  const runOf = (trip: Trip) => step.state.runs.get(step.keyOf(trip));
  const unlist = (trip: Trip) => {
    if (runOf(trip)?.isListed) step.meet(trip, previousTime).isListed = false;
  };
  for (const trip of departed) unlist(trip);
  for (const { entity, kind, value } of changes) {
    if (entity !== 'trip') continue;
    if (!isLive(kind)) {
      unlist(value);
      continue;
    }
    const [known, status] = [runOf(value), statusOf(value)];
    if (known?.isListed && known.status === status) continue;
    Object.assign(step.meet(value, time), { status, statusAt: time, isListed: true });
  }
}
