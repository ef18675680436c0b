import type { Trip } from '@linepulse/api/answers';
import { Link } from 'wouter';
import type { Parameters } from '../api/client.ts';
import { useLines } from '../api/queries.ts';
import { badgeColors } from '../format/contrast.ts';
import { withoutLineName } from '../format/names.ts';
import { useViewUrl } from '../shell/urls.ts';

interface LineProps {
  id: string;
  /** For a line that no timetable names. */
  name?: string | null;
}

export function LineBadge({ id, name }: LineProps) {
  const line = useLines().get(id);
  return (
    <span className="line-badge" style={line && badgeColors(line.color)}>
      {line?.name ?? name ?? id}
    </span>
  );
}

export function LineLink({ id, name, parameters }: LineProps & { parameters?: Parameters }) {
  const line = useLines().get(id);
  return (
    <Link href={useViewUrl()('line', { id, ...parameters })} className="row">
      <LineBadge id={id} name={name} />
      {line?.longName !== line?.name && <span className="truncated">{line?.longName}</span>}
    </Link>
  );
}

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
