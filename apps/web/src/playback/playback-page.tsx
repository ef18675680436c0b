import './timeline.css';
import { Pause, Play } from 'lucide-react';
import { useAnswer } from '../api/queries.ts';
import { formatTime, secondsOf } from '../format/time.ts';
import { NetworkMap, select } from '../map/network-map.tsx';
import { Controls } from '../map/panels/controls.tsx';
import { FleetSummary } from '../map/panels/fleet-summary.tsx';
import { useNetwork } from '../shell/network.ts';
import { useParameters } from '../shell/urls.ts';
import { Page } from '../ui/page.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { PastJourney } from './past-journey.tsx';
import { markersAt } from './tracks.ts';
import { type Playhead, SPEEDS, type Span, usePlayhead } from './use-playhead.ts';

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
  const vehicleKey = useParameters().get('vehicle');
  const markers = { data: chunk.isReady ? markersAt(chunk.tracks, chunk.from, time) : undefined, error: chunk.error };
  const summary = (
    <Loaded query={markers} subject="Positions">
      {(shown) =>
        shown.length > 0 ? (
          <FleetSummary markers={shown} />
        ) : (
          <p className="muted">No position is stored for this moment.</p>
        )
      }
    </Loaded>
  );
  return (
    <NetworkMap title="Playback" fleet={fleet} pace={isPlaying ? speed : 1} selectedKey={vehicleKey} isPast>
      {() => (
        <>
          <Timeline span={span} playhead={playhead} />
          <Controls head={<span className="muted">The map as it was</span>} summary={summary} />
          {vehicleKey !== null && (
            <PastJourney vehicleKey={vehicleKey} markers={markers} onClose={() => select(null)} />
          )}
        </>
      )}
    </NetworkMap>
  );
}

const STEP_SECONDS = 5;

function Timeline({ span, playhead }: { span: Span; playhead: Playhead }) {
  const { timeZone } = useNetwork();
  const { unstored, time, isPlaying, speed, setSpeed, seek, toggle } = playhead;
  return (
    <section className="panel timeline" aria-label="Timeline">
      {unstored !== null && (
        <div className="notice" data-tone="warning">
          {Number.isNaN(unstored)
            ? 'The time in this link cannot be read. This is another moment.'
            : `Nothing is stored for ${formatTime(unstored, timeZone, 'full')}. This is the nearest moment.`}
        </div>
      )}
      <div className="row">
        <button type="button" className="play" aria-label={isPlaying ? 'Pause' : 'Play'} onClick={toggle}>
          {isPlaying ? <Pause aria-hidden /> : <Play aria-hidden />}
        </button>
        <p>
          <strong>{formatTime(time, timeZone, 'second')}</strong>
          <span className="muted">{formatTime(time, timeZone, 'date')}</span>
        </p>
        <Segmented label="Speed" options={SPEEDS} value={speed} onChange={setSpeed} />
      </div>
      <div className="slider">
        <input
          type="range"
          aria-label="Time"
          aria-valuetext={formatTime(time, timeZone, 'full')}
          min={span.from}
          max={span.to}
          step={STEP_SECONDS}
          value={time}
          onChange={({ target }) => seek(target.valueAsNumber)}
        />
        <div className="row spread muted">
          <span>{formatTime(span.from, timeZone, 'dayAndMinute')}</span>
          <span>{formatTime(span.to, timeZone, 'dayAndMinute')}</span>
        </div>
      </div>
    </section>
  );
}
