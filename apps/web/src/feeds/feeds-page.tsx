import type { Feed } from '@linepulse/api/answers';
import { ExternalLink } from 'lucide-react';
import { useFeeds, useHealth, useSettings } from '../api/queries.ts';
import { Page } from '../ui/page.tsx';
import { Loaded } from '../ui/states.tsx';
import { FeedCard } from './feed-card.tsx';
import { Problems } from './problems.tsx';
import { TimetableCard } from './timetable-card.tsx';

const troubledFirst = (feeds: Feed[]) => feeds.toSorted((a, b) => Number(a.state === 'ok') - Number(b.state === 'ok'));

export default function FeedsPage() {
  const { data: settings } = useSettings();
  const health = useHealth();
  const problems = health.data?.problems ?? [];
  return (
    <Page
      title="Feeds"
      note="Where the data comes from, and how sound it is."
      actions={
        <a className="button" href={settings?.queuesUrl} target="_blank" rel="noreferrer">
          Queues in Bull Board <ExternalLink aria-hidden />
        </a>
      }
    >
      <Loaded query={health} subject="The network’s health" isQuiet>
        {() => <Problems problems={problems.filter(({ feed }) => feed === null)} />}
      </Loaded>
      <Loaded query={useFeeds()}>
        {(feeds) => troubledFirst(feeds).map((feed) => <FeedCard key={feed.id} feed={feed} />)}
      </Loaded>
      <TimetableCard
        isAtFault={problems.some(({ cause, severity }) => cause === 'timetable' && severity === 'fault')}
      />
    </Page>
  );
}
