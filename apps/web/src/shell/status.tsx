import type { Feed, Health, Network } from '@linepulse/api/answers';
import { TriangleAlert } from 'lucide-react';
import { Link } from 'wouter';
import { failureOf, type Outcome } from '../api/outcome.ts';
import { useFeeds, useHealth } from '../api/queries.ts';
import { formatRecentTime, formatTime, inZone } from '../format/time.ts';
import { LONGEST_LAG_SECONDS, lagOf } from '../live/data-clock.ts';
import type { LiveNetwork } from '../live/live-network.ts';
import { useLive } from '../live/use-live.ts';
import { useNetwork } from './network.ts';
import { useViewUrl } from './urls.ts';

const HEALTH_STANDS_MS = 12_000;

interface Condition {
  label: string;
  tone: 'good' | 'warning' | 'bad' | 'neutral';
  warning?: string;
}

/** A feed of alerts stays healthy through any silence, so it does not show that data is flowing. */
const isMoving = ({ tracked }: Feed) => tracked.trip + tracked.vehicle > 0;

/** After a restart, what was there before is still on show. */
function isLeftOver(feeds: Feed[]): boolean {
  const moving = feeds.filter(isMoving);
  return moving.length > 0 && !moving.some(({ heardSinceStart }) => heardSinceStart);
}

/** What the server's judgement comes to, if it has found a fault. */
function troubleOf({ origin }: Network, health: Health, feeds: Feed[], asOf: string): Condition | null {
  const faults = health.problems.filter(({ severity }) => severity === 'fault');
  const [gravest] = faults;
  if (!gravest) return null;
  const cause = gravest.feed === null ? gravest.message : `Feed “${gravest.feed}”: ${gravest.message}`;
  const warning = faults.length > 1 ? `${cause} (${faults.length - 1} more)` : cause;
  const states = health.feeds.map(({ state }) => state);
  if (states.every((state) => ['ok', 'starting', 'degraded'].includes(state)))
    return { label: 'Degraded', tone: 'warning', warning };
  const isFlowing = health.feeds.some(
    ({ id, state }) =>
      (state === 'ok' || state === 'degraded') && feeds.some((feed) => feed.id === id && isMoving(feed)),
  );
  if (isFlowing) return { label: origin === 'replay' ? 'Recorded' : 'Partly live', tone: 'warning', warning };
  if (states.includes('blocked')) return { label: 'Not stored', tone: 'bad', warning };
  if (origin === 'replay') return { label: 'Ended', tone: 'neutral', warning: `The recording has ended.${asOf}` };
  if (faults.some(({ code }) => code === 'feed-behind'))
    return { label: 'Behind', tone: 'warning', warning: warning + asOf };
  return { label: 'Not live', tone: 'bad', warning: warning + asOf };
}

function conditionOf(
  network: Network,
  { connection, clock, awaitsData }: LiveNetwork,
  { data: health, error }: Outcome<Health>,
  feeds: Feed[] | undefined,
): Condition {
  const { origin, timeZone } = network;
  const asOf = clock.latest === null ? '' : ` What you see is from ${formatTime(clock.latest, timeZone, 'full')}.`;
  const trouble = health && troubleOf(network, health, feeds ?? [], asOf);
  // The stream ends when Redis goes, and the server can say so.
  if (trouble && health.problems[0]?.code.startsWith('redis-')) return trouble;
  if (connection === 'lost') {
    return { label: 'Reconnecting', tone: 'bad', warning: `The connection to Linepulse is lost. Trying again…${asOf}` };
  }
  if (error) return { label: 'No answer', tone: 'bad', warning: `${error.message} Trying again…${asOf}` };
  if (connection === 'connecting' || !health) return { label: 'Connecting', tone: 'neutral' };
  if (trouble) return trouble;
  if (origin === 'stored') return { label: 'Offline', tone: 'neutral' };
  if (origin === 'replay' && clock.latest !== null) return { label: 'Recorded', tone: 'neutral' };
  if (!feeds) return { label: 'Connecting', tone: 'neutral' };
  if (awaitsData || isLeftOver(feeds)) return { label: 'Waiting for data', tone: 'neutral' };
  return lagOf(clock.latest) < LONGEST_LAG_SECONDS
    ? { label: 'Live', tone: 'good' }
    : { label: 'Catching up', tone: 'warning' };
}

interface StatusProps {
  view: string | undefined;
}

function useCondition(view: StatusProps['view']): Condition {
  const live = useLive();
  const query = useHealth();
  const error = failureOf(query);
  // A hidden tab does not ask, and its last answer says nothing of now.
  const isCurrent = !error && Date.now() - query.dataUpdatedAt < HEALTH_STANDS_MS;
  const condition = conditionOf(
    useNetwork(),
    live,
    { data: isCurrent ? query.data : undefined, error },
    useFeeds().data,
  );
  return view === 'playback' && live.connection !== 'lost' && !error
    ? { label: 'Not live', tone: 'neutral' }
    : condition;
}

/** Whether the data is live, and its time. */
export function Status({ view }: StatusProps) {
  const { label, tone } = useCondition(view);
  const { timeZone } = useNetwork();
  const { latest } = useLive().clock;
  return (
    <div className="status">
      <span className="state" data-tone={tone} role="status">
        {label}
      </span>
      {latest !== null && view !== 'playback' && (
        <span className="status-time" title={`The time of the newest data, in ${timeZone}`}>
          {formatRecentTime(latest, timeZone)} {inZone(latest, timeZone).offsetNameShort}
        </span>
      )}
    </div>
  );
}

export function StatusBanner({ view }: StatusProps) {
  const { warning } = useCondition(view);
  const { connection } = useLive();
  const urlOf = useViewUrl();
  if (!warning) return null;
  return (
    <p className="banner" role="alert">
      <TriangleAlert aria-hidden />
      <span>
        {warning} {connection === 'open' && view !== 'feeds' && <Link href={urlOf('feeds')}>See the feeds</Link>}
      </span>
    </p>
  );
}
