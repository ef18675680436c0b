import { describeDelay, formatCount, formatDelay, UNKNOWN } from '../format/quantities.ts';
import { delayBand } from '../format/scales.ts';

const Swatch = ({ color }: { color: string }) => <span className="swatch" style={{ background: color }} />;

export function Delay({ seconds, inWords = false }: { seconds: number | null | undefined; inWords?: boolean }) {
  const delay = seconds ?? null;
  if (delay === null && !inWords) return UNKNOWN;
  return (
    <span className="delay">
      <Swatch color={delayBand(delay).color} />
      {inWords ? describeDelay(delay) : formatDelay(delay)}
    </span>
  );
}

export const showDelay = (seconds: number | null | undefined) => <Delay seconds={seconds} />;

export function Legend({ items }: { items: readonly { label: string; color: string; count?: number }[] }) {
  return (
    <ul className="legend">
      {items.map(({ label, color, count }) => (
        <li key={label}>
          <Swatch color={color} />
          {label}
          {count !== undefined && <b>{formatCount(count)}</b>}
        </li>
      ))}
    </ul>
  );
}
