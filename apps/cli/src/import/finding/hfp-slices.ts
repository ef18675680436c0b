import { gunzipSync } from 'node:zlib';
import { HFP, type RawMessage, readHfpLines } from '@linepulse/formats/hfp';
import { toSeconds } from '@linepulse/model';
import type { Body } from '../body.ts';
import { type Place, readWhole, type Spool, unpackedStream } from './places.ts';

const SLICE_MS = 15_000;
/** Lines from several connections interleave a little. Further back than this, another file was joined on. */
const MAX_STEP_BACK_MS = 60_000;

const lineOf = ({ receivedAtMs, topic, body }: RawMessage) =>
  `${new Date(receivedAtMs).toISOString()} ${topic} ${body}`;
const timeOf = (line: string) => Date.parse(line.slice(0, line.indexOf(' ')));

/** All HFP files as one feed, in slices of time, so that files may come in any order, overlap, or run side by side. */
export class HfpSlices {
  readonly #bySlice = new Map<number, Body>();

  constructor(private readonly spool: Spool) {}

  get bodies(): Body[] {
    return [...this.#bySlice.values()].sort((a, b) => a.receivedAtMs - b.receivedAtMs);
  }

  /** A file that is cut short gives what it has, and then throws. */
  async addFile(place: Place, signal: AbortSignal): Promise<void> {
    let [lines, latestMs]: [string[], number] = [[], 0];
    try {
      for await (const messages of readHfpLines(unpackedStream(place).setEncoding('utf8'))) {
        signal.throwIfAborted();
        for (const message of messages) {
          const { receivedAtMs } = message;
          const leaves = sliceOf(receivedAtMs) > sliceOf(latestMs) || receivedAtMs < latestMs - MAX_STEP_BACK_MS;
          if (leaves) await this.#add(lines.splice(0), latestMs);
          latestMs = leaves ? receivedAtMs : Math.max(latestMs, receivedAtMs);
          lines.push(lineOf(message));
        }
      }
      if (lines.length === 0) throw new Error('It holds no HFP messages with a time of receipt.');
    } finally {
      await this.#add(lines, latestMs);
    }
  }

  async #add(lines: string[], latestMs: number): Promise<void> {
    if (lines.length === 0) return;
    const known = this.#bySlice.get(sliceOf(latestMs));
    const all = known ? joined(gunzipSync(readWhole(known.place)).toString().split('\n'), lines) : lines;
    const receivedAtMs = Math.max(latestMs, known?.receivedAtMs ?? 0);
    const place = await this.spool.add(Buffer.from(all.join('\n')), 'gzip');
    this.#bySlice.set(sliceOf(latestMs), { format: HFP.name, time: toSeconds(receivedAtMs), receivedAtMs, place });
  }
}

const sliceOf = (ms: number) => Math.floor(ms / SLICE_MS);

function joined(known: string[], more: string[]): string[] {
  const all = [...new Set([...known, ...more])];
  return all.length === new Set(known).size ? known : all.sort((a, b) => timeOf(a) - timeOf(b));
}
