import { LineLog, type RawMessage } from '@linepulse/formats/hfp';

export interface HfpOptions {
  event?: string;
  /** Journey type and temporal type. */
  kind?: string;
  mode?: string;
  vehicle?: string;
  headsign?: string;
  nextStop?: string;
  /** In seconds; by default at once. */
  receivedAt?: number;
  /** Fields of the body, as HFP names them. */
  fields?: Record<string, unknown>;
}

/** 2026-03-10 at 08:00 in Helsinki, when the journey of `hfpMessage` is planned to start. */
export const HFP_START = Date.UTC(2026, 2, 10, 6) / 1000;

/** A version 2 message that a bus on line `r1` sends at `time`, a minute late. */
export function hfpMessage(time: number, options: HfpOptions = {}): RawMessage {
  const { event = 'VP', kind = 'journey/ongoing', mode = 'bus', vehicle = '0018/00423' } = options;
  const { headsign = 'Itäkeskus (M)', nextStop = 'B', receivedAt = time } = options;
  const journey = { route: 'r1', dir: '1', oday: '2026-03-10', start: '08:00' };
  const tst = new Date(time * 1000).toISOString();
  const fields = {
    desi: '1',
    ...journey,
    tst,
    lat: 60.17,
    long: 24.94,
    spd: 8.5,
    hdg: 270,
    dl: -60,
    ...options.fields,
  };
  const levels = [kind, event.toLowerCase(), mode, vehicle, fields.route, fields.dir, headsign, fields.start, nextStop];
  return {
    receivedAtMs: Math.round(receivedAt * 1000),
    topic: `/hfp/v2/${levels.join('/')}/4/60;24/19/74/00`,
    body: JSON.stringify({ [event]: fields }),
  };
}

/** Messages as the text of an `.hfp` file. */
export function hfpText(messages: readonly RawMessage[]): string {
  const lines = new LineLog();
  for (const { receivedAtMs, topic, body } of messages) lines.add(receivedAtMs, topic, Buffer.from(body));
  return lines.toBytes().toString();
}
