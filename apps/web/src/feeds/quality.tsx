import type { FeedQuality } from '@linepulse/api/answers';
import { useList } from '../api/queries.ts';
import { formatDuration, formatShare, UNKNOWN } from '../format/quantities.ts';
import { Facts } from '../ui/figures.tsx';

/** The measures that apply to what the feed holds. */
export function Quality({ feed }: { feed: string }) {
  const quality = useList<FeedQuality>('quality', { feed, step: 'all' }, { refresh: 'seldom' }).data?.[0];
  if (!quality) return null;
  const measures = Object.entries({
    'New snapshot every': formatDuration(quality.meanIntervalSeconds),
    'Age on receipt': formatDuration(quality.meanAgeSeconds),
    'Trips in the timetable': formatShare(quality.matchedShare),
    'Planned trips named': formatShare(quality.plannedShare),
    'Position every': formatDuration(quality.meanPositionIntervalSeconds),
    'Stale positions': formatShare(quality.stalePositionShare),
    'Impossible positions': formatShare(quality.impossiblePositionShare),
  }).filter(([, value]) => value !== UNKNOWN);
  if (measures.length === 0) return null;
  return (
    <div className="stack divided">
      <h3 className="muted">Quality over the last 24 hours</h3>
      <Facts facts={Object.fromEntries(measures)} />
    </div>
  );
}
