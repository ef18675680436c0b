import { Pause, Play } from 'lucide-react';
import { formatTime } from '../format/time.ts';
import { useNetwork } from '../shell/network.ts';
import { Segmented } from '../ui/segmented.tsx';
import type { Playhead, Span } from './use-playhead.ts';
import './timeline.css';

const SPEEDS = [1, 10, 30, 120].map((value) => ({ value, label: `${value}×` }));
const STEP_SECONDS = 5;

export function Timeline({ span, playhead }: { span: Span; playhead: Playhead }) {
  const { timeZone } = useNetwork();
  const { time, isPlaying, speed, setSpeed, seek, toggle } = playhead;
  return (
    <section className="panel timeline" aria-label="Timeline">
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
      <div>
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
