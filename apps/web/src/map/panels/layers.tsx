import type { Area } from '@linepulse/api/answers';
import type { ReactNode } from 'react';
import { useList } from '../../api/queries.ts';
import { SPEED_BANDS } from '../../format/scales.ts';
import { formatTime, secondsOf } from '../../format/time.ts';
import { useNetwork } from '../../shell/network.ts';
import { setParameters } from '../../shell/urls.ts';
import { Segmented } from '../../ui/segmented.tsx';
import { type Layer, SPANS, useMapOptions } from '../options.ts';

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
  const { data: areas } = useList<Area>('areas', { span }, { refresh: 'seldom' });
  const asOf = areas?.find(({ speed }) => speed !== null)?.asOf;
  return (
    <>
      <Segmented
        label="Span of area speeds"
        options={SPANS}
        value={span}
        onChange={(span) => setParameters({ span })}
      />
      <SpeedLegend />
      <p className="muted">
        {asOf &&
          `Mean km/h up to ${formatTime(secondsOf(asOf), timeZone, 'minute')}, halts included. Blank areas have too little data.`}
        {areas && !asOf && 'No speeds yet. They need a few minutes of positions.'}
      </p>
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
