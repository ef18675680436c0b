import type { Trip } from '@linepulse/api/answers';
import { withoutLineName } from '../format/headsign.ts';
import { LineBadge } from './line-badge.tsx';

interface DestinationProps {
  of: Pick<Trip, 'line'> & Partial<Pick<Trip, 'lineName' | 'headsign'>>;
  /** For one without a headsign. */
  otherwise?: string;
  className?: string;
}

/** The line and headsign of a trip or a vehicle, inside a row. */
export function Destination({ of: { line, lineName, headsign }, otherwise, className }: DestinationProps) {
  return (
    <>
      {line !== null && <LineBadge id={line} name={lineName} />}
      <span className={className} dir="auto">
        {headsign ? withoutLineName(headsign, lineName) : otherwise}
      </span>
    </>
  );
}
