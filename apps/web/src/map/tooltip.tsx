import type { Area } from '@linepulse/api/answers';
import { useLines } from '../api/queries.ts';
import { formatDelay, formatSpeed } from '../format/quantities.ts';
import { Delay } from '../ui/delay.tsx';
import { Destination } from '../ui/destination.tsx';
import { LineBadge } from '../ui/line-badge.tsx';
import type { Hover, Target } from './pointer.ts';

const WIDEST_PIXELS = 280;

export function Tooltip({ hover: { x, y, target }, areas }: { hover: Hover; areas: Area[] | undefined }) {
  const side = x > innerWidth - WIDEST_PIXELS ? 'left' : 'right';
  return (
    <div className="tooltip map-tooltip" role="tooltip" data-side={side} style={{ left: x, top: y }}>
      <Content target={target} areas={areas} />
    </div>
  );
}

function Content({ target, areas }: { target: Target; areas: Area[] | undefined }) {
  const lines = useLines();
  if (target.kind === 'vehicle') {
    const { vehicle } = target.marker;
    const { id, label, delay, speed } = vehicle;
    return (
      <>
        <strong className="row">
          <Destination of={vehicle} otherwise={`Vehicle ${label ?? id}`} className="truncated" />
        </strong>
        <div className="row">
          <Delay seconds={delay} inWords />
          {speed !== null && <span className="muted">{formatSpeed(speed)}</span>}
        </div>
      </>
    );
  }
  if (target.kind === 'stop') return <strong>{target.name ?? target.id}</strong>;
  if (target.kind === 'line') {
    return (
      <div className="row">
        <LineBadge id={target.id} />
        <span className="truncated">{lines.get(target.id)?.longName}</span>
      </div>
    );
  }
  const area = areas?.find(({ id }) => id === target.id);
  return (
    <>
      <strong>{target.name ?? 'This area'}</strong>
      <span className="muted">
        {formatSpeed(area?.speed)} · mean delay {formatDelay(area?.delay)}
      </span>
    </>
  );
}
