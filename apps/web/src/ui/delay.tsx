import { describeDelay, formatDelay, UNKNOWN } from '../format/quantities.ts';
import { type Band, delayBand } from '../format/scales.ts';

export const Swatch = ({ color }: { color: string }) => <span className="swatch" style={{ background: color }} />;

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

export function Legend({ items }: { items: readonly Pick<Band, 'label' | 'color'>[] }) {
  return (
    <ul className="legend">
      {items.map(({ label, color }) => (
        <li key={label}>
          <Swatch color={color} />
          {label}
        </li>
      ))}
    </ul>
  );
}
