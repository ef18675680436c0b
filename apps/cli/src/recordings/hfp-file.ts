import { closeSync, createReadStream, openSync, readSync, statSync } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { constants, createGunzip, gunzipSync } from 'node:zlib';
import { InputError, isGzip, messageOf } from '@linepulse/base';
import { HFP_LIMITS, HfpReader, type RawMessage, readBatch, readHfpLines } from '@linepulse/formats/hfp';
import { isoTime, MINUTE, toSeconds } from '@linepulse/model';
import type { Receipt, Recording } from './recording.ts';

const HEAD_BYTES = 4_096;
/** Lines from several connections interleave a little. Further back than this, files were joined in the wrong order. */
const MAX_STEP_BACK_MS = MINUTE * 1000;
const HOW_TO_RECORD = "Each line needs a time with its zone, a topic and a body, as from mosquitto_sub -F '%I %t %p'.";

function headOf(path: string): Buffer {
  const file = openSync(path, 'r');
  const head = Buffer.alloc(HEAD_BYTES);
  try {
    return head.subarray(0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}

export const unpackedHead = (head: Buffer): Buffer =>
  isGzip(head) ? gunzipSync(head, { finishFlush: constants.Z_SYNC_FLUSH }) : head;

/** By its name, or else by its first lines. */
export const isHfp = (name: string, head: Buffer): boolean =>
  /\.hfp(\.gz)?$/i.test(name) || /(^|\s)\/hfp\/v\d\/.* \{"/.test(head.toString('utf8', 0, HEAD_BYTES));

/** A file that cannot be read is left for the next reader to explain. */
export function isHfpFile(path: string): boolean {
  try {
    return statSync(path).isFile() && isHfp(path, unpackedHead(headOf(path)));
  } catch {
    return false;
  }
}

async function* textOf(path: string): AsyncIterable<string> {
  try {
    const file = createReadStream(path);
    const bytes: Readable = isGzip(headOf(path)) ? pipeline(file, createGunzip(), () => {}) : file;
    yield* bytes.setEncoding('utf8');
  } catch (error) {
    throw new InputError('unreadable-file', `${path} cannot be read: ${messageOf(error)}`, 'Check that it is whole.');
  }
}

/** A file's messages, in batches that span less than `spanMs` of receipt. */
export async function* hfpBatches(path: string, spanMs: number): AsyncIterable<RawMessage[]> {
  let batch: RawMessage[] = [];
  let latestMs = 0;
  for await (const messages of readHfpLines(textOf(path))) {
    for (const message of messages) {
      if (message.receivedAtMs < latestMs - MAX_STEP_BACK_MS) {
        const [from, to] = [latestMs, message.receivedAtMs].map((ms) => isoTime(toSeconds(ms)));
        throw new InputError('out-of-order', `${path} goes back in time, from ${from} to ${to}.`, 'Sort its lines.');
      }
      latestMs = Math.max(latestMs, message.receivedAtMs);
      if (batch[0] && (batch.length === HFP_LIMITS.batchMessages || latestMs - batch[0].receivedAtMs >= spanMs)) {
        yield batch;
        batch = [];
      }
      batch.push(message);
    }
  }
  if (batch.length === 0) throw new InputError('empty-recording', `${path} holds no HFP messages.`, HOW_TO_RECORD);
  yield batch;
}

export function hfpRecording(feed: string, path: string, spanMs: number): Recording {
  async function* receipts(): AsyncIterable<Receipt> {
    const reader = new HfpReader();
    for await (const messages of hfpBatches(path, spanMs)) {
      const receivedAtMs = Math.max(...messages.map((message) => message.receivedAtMs));
      yield { timeMs: receivedAtMs, receivedAtMs, read: (timetables) => readBatch(reader, messages, timetables) };
    }
  }
  return { feed, receipts };
}
