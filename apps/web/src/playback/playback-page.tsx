import { useAnswer } from '../api/queries.ts';
import { secondsOf } from '../format/time.ts';
import { NetworkMap } from '../map/network-map.tsx';
import { Controls } from '../map/panels/controls.tsx';
import { FleetSummary } from '../map/panels/fleet-summary.tsx';
import { Page } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Timeline } from './timeline.tsx';
import { markersAt } from './tracks.ts';
import { type Span, usePlayhead } from './use-playhead.ts';

export default function PlaybackPage() {
  const stored = useAnswer<{ from: string | null; to: string | null }>('positions/range');
  const { from, to } = stored.data ?? {};
  if (from && to) return <Playback from={secondsOf(from)} to={secondsOf(to)} />;
  return (
    <Page title="Playback">
      <Loaded query={stored}>
        {() => (
          <Empty title="No positions are stored yet">
            Playback starts a minute or two after a feed first gives vehicle positions, unless{' '}
            <code>retention.positions</code> is off.
          </Empty>
        )}
      </Loaded>
    </Page>
  );
}

function Playback(span: Span) {
  const playhead = usePlayhead(span);
  const { chunk, exact, time, isPlaying, speed } = playhead;
  const fleet = () => ({ time: exact.current, markers: markersAt(chunk.tracks, chunk.from, exact.current) });
  const summary = chunk.isReady ? (
    <FleetSummary markers={markersAt(chunk.tracks, chunk.from, time)} />
  ) : (
    <p className="muted">{chunk.error?.message ?? 'Loading positions…'}</p>
  );
  return (
    <NetworkMap title="Playback" fleet={fleet} pace={isPlaying ? speed : 1} selectedKey={null}>
      {() => (
        <>
          <Timeline span={span} playhead={playhead} />
          <Controls head={<span className="muted">The map as it was, from stored positions</span>} summary={summary} />
        </>
      )}
    </NetworkMap>
  );
}
