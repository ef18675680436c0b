import type { ReactNode } from 'react';
import { SPEED_BANDS } from '../../format/scales.ts';
import { formatTime, secondsOf } from '../../format/time.ts';
import { useNetwork } from '../../shell/network.ts';
import { setParameters } from '../../shell/urls.ts';
import { Segmented } from '../../ui/segmented.tsx';
import { Loaded } from '../../ui/states.tsx';
import { type Layer, NOTHING_CHOSEN, SPANS, useMapOptions } from '../options.ts';
import { ALL_AREAS, useAreas } from './areas.tsx';

export function Layers({ hasSpeeds }: { hasSpeeds: boolean }) {
  const { layers } = useMapOptions();
  return (
    <fieldset className="stack" aria-label="Layers">
      <Toggle layer="routes" label="Routes">
        <span className="route-key" /> line’s colour
      </Toggle>
      <Toggle layer="stops" label="Stops">
        <span className="stop-key" /> more as you zoom
      </Toggle>
      {hasSpeeds && <Toggle layer="speeds" label="Area speeds" />}
      {hasSpeeds && layers.has('speeds') && <AreaSpeeds />}
    </fieldset>
  );
}

function Toggle({ layer, label, children }: { layer: Layer; label: string; children?: ReactNode }) {
  const { layers, toggle } = useMapOptions();
  return (
    <div className="row spread">
      <label className="row">
        <input type="checkbox" checked={layers.has(layer)} onChange={() => toggle(layer)} />
        {label}
      </label>
      {layers.has(layer) && <span className="row muted">{children}</span>}
    </div>
  );
}

function AreaSpeeds() {
  const { timeZone } = useNetwork();
  const { span } = useMapOptions();
  const query = useAreas();
  const asOf = query.data?.find(({ speed }) => speed !== null)?.asOf;
  return (
    <>
      <Segmented
        label="Span of area speeds"
        options={SPANS}
        value={span}
        onChange={(span) => setParameters({ span })}
      />
      <SpeedLegend />
      <Loaded query={query} subject="Speeds">
        {() => (
          <p className="muted">
            {asOf
              ? `Mean km/h up to ${formatTime(secondsOf(asOf), timeZone, 'minute')}, halts included. Blank areas have too little data.`
              : 'No speeds yet. They need a few minutes of positions.'}
          </p>
        )}
      </Loaded>
      <button type="button" className="button" onClick={() => setParameters({ ...NOTHING_CHOSEN, area: ALL_AREAS })}>
        Rank the areas
      </button>
    </>
  );
}

export function SpeedLegend() {
  return (
    <ul className="ramp" aria-label="Speed in km/h">
      {SPEED_BANDS.map(({ label, color }) => (
        <li key={label} style={{ borderColor: color }}>
          {label}
        </li>
      ))}
    </ul>
  );
}
