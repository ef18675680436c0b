import type { DeadLetter, Feed, FeedQuality } from '@linepulse/api/answers';
import { ExternalLink } from 'lucide-react';
import { useList, useSettings } from '../api/queries.ts';
import { asWords, countOf, formatCount, formatDuration, formatShare, UNKNOWN } from '../format/quantities.ts';
import { formatRecentTime, formatTime, secondsOf } from '../format/time.ts';
import { useNetwork } from '../shell/network.ts';
import { Card, Facts } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { type Column, Table } from '../ui/table.tsx';
import { Findings } from './findings.tsx';
import { Gaps } from './gaps.tsx';
import { Problems } from './problems.tsx';

const STATES = {
  ok: { label: 'Healthy', tone: 'good' },
  starting: { label: 'Starting', tone: 'neutral' },
  stale: { label: 'Stale', tone: 'warning' },
  behind: { label: 'Behind', tone: 'warning' },
  ended: { label: 'Ended', tone: 'neutral' },
  paused: { label: 'Paused', tone: 'warning' },
  degraded: { label: 'Degraded', tone: 'warning' },
  blocked: { label: 'Not stored', tone: 'bad' },
  failing: { label: 'Failing', tone: 'bad' },
};

function describeSource({ kind, intervalSeconds, tracked }: Feed): string {
  const source = { http: 'Polled', mqtt: 'Streamed over MQTT', recording: 'Played from a recording' }[kind];
  const pace = kind === 'http' && intervalSeconds ? ` every ${formatDuration(intervalSeconds)}` : '';
  const held = Object.entries(tracked).flatMap(([entity, count]) => (count > 0 ? countOf(count, entity) : []));
  return [source + pace, ...held].join(' · ');
}

function stateOf({ kind, state, problems }: Feed): keyof typeof STATES {
  if (kind === 'recording' && state === 'stale') return 'ended';
  return problems[0]?.code === 'feed-behind' ? 'behind' : state;
}

export function FeedCard({ feed }: { feed: Feed }) {
  const { timeZone } = useNetwork();
  const jaegerUrl = useSettings().data?.jaegerUrl?.replace(/\/$/, '');
  const state = stateOf(feed);
  const { label, tone } = STATES[state];
  const { lastError, ageSeconds, outcomes, traceId } = feed;
  const clockTime = (time: string | null) => (time ? formatRecentTime(secondsOf(time), timeZone) : UNKNOWN);
  // Those of the whole network stand at the top of the page.
  const problems = state === 'ended' ? [] : feed.problems.filter((problem) => problem.feed !== null);
  const findings = feed.findings.filter(({ code }) => !problems.some((problem) => problem.code === code));
  const polls = Object.entries(feed.polls).filter(([, count]) => count > 0);
  return (
    <Card
      title={feed.id}
      note={describeSource(feed)}
      actions={
        <>
          {jaegerUrl && traceId && (
            <a className="button" href={`${jaegerUrl}/trace/${traceId}`} target="_blank" rel="noreferrer">
              Latest trace in Jaeger <ExternalLink aria-hidden />
            </a>
          )}
          <span className="state" data-tone={tone}>
            {label}
          </span>
        </>
      }
    >
      {state === 'starting' && <p className="notice">{feed.summary}</p>}
      <Problems problems={problems} />
      <Facts
        facts={{
          'Last data': ageSeconds === null ? 'None yet' : `${formatDuration(ageSeconds)} ago`,
          'Snapshot time': clockTime(feed.snapshotTime),
          ...(feed.kind === 'http' && { 'Next poll': clockTime(feed.nextPoll) }),
          'Changes published': formatCount(outcomes.event),
          'Share suppressed': formatShare(feed.suppressedShare),
          Skipped: formatCount(outcomes.skipped),
          'Dead letters': formatCount(feed.deadLetters),
        }}
      />
      {polls.length > 0 && (
        <p className="muted">
          Polls: {polls.map(([result, count]) => `${formatCount(count)} ${asWords(result).toLowerCase()}`).join(', ')}.
        </p>
      )}
      {lastError && feed.state !== 'failing' && (
        <p className="notice">
          <strong>Last error, {formatTime(secondsOf(lastError.time), timeZone, 'full')}:</strong> {lastError.message}{' '}
          {lastError.advice}
        </p>
      )}
      <Gaps gaps={feed.gaps} />
      <Quality feed={feed.id} />
      <Findings findings={findings} />
      {feed.deadLetters > 0 && <DeadLetters feed={feed.id} />}
    </Card>
  );
}

/** The measures that apply to what the feed holds. */
function Quality({ feed }: { feed: string }) {
  const query = useList<FeedQuality>('quality', { feed, step: 'all' }, { refresh: 'seldom' });
  return (
    <Loaded query={query} subject="Its quality" isQuiet>
      {([quality]) => quality && <Measures quality={quality} />}
    </Loaded>
  );
}

function Measures({ quality }: { quality: FeedQuality }) {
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

function DeadLetters({ feed }: { feed: string }) {
  const { timeZone } = useNetwork();
  const columns: Column<DeadLetter>[] = [
    {
      title: 'Dead letter: left out of its snapshot',
      className: 'name',
      cell: ({ entity, id, reason, detail }) => (
        <>
          {asWords(entity)} <code>{id}</code>
          <div className="muted">{detail || asWords(reason)}</div>
        </>
      ),
    },
    {
      title: 'First seen',
      className: 'number',
      cell: ({ time }) => formatTime(secondsOf(time), timeZone, 'dayAndMinute'),
    },
  ];
  const keyOf = ({ time, entity, reason, id }: DeadLetter) => [time, entity, reason, id].join();
  return (
    <Loaded query={useList<DeadLetter>('dead-letters', { feed })}>
      {(letters) => <Table columns={columns} rows={letters} keyOf={keyOf} pageSize={3} />}
    </Loaded>
  );
}
