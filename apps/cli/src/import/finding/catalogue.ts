import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { type RunSettings, unpackSegment } from '@linepulse/archiver';
import { at, getOrCreate, InputError, messageOf } from '@linepulse/base';
import type { Body } from '../body.ts';
import { filesInTar, filesInZip, filesUnder } from './containers.ts';
import { HfpSlices } from './hfp-slices.ts';
import type { FileLook, FoundFile, SnapshotLook } from './look.ts';
import { type Place, type Spool, unpackedStream } from './places.ts';

/** A path, or a body that a program made. Its name stands for a file's, and may hold its time. */
export type ImportInput = string | { name: string; bytes: Uint8Array };
export type Snapshot = SnapshotLook & Pick<FoundFile, 'name' | 'place'>;

const FILES_AT_ONCE = 512;
const MAX_NESTING = 3;
const NAMED_FILES = 5;
const ARCHIVED_TIMETABLE = /(^|\/)timetables\/[^/]+$/;
const ARCHIVE_NOTE = /(^|\/)(kept-seconds|lost-until|rebuild)\.json$/;
const ARCHIVE_SEGMENT = /(^|\/)\d+_\d+_\d+-\d+_\d+\.zip$/;

/** What the paths hold, and where it lies. No body stays in memory. */
export class Catalogue {
  readonly snapshots: Snapshot[] = [];
  readonly hfp: HfpSlices;
  /** From our own archive: bodies by feed, and timetables by id. */
  readonly archived = new Map<string, Body[]>();
  readonly timetables = new Map<string, Place>();
  #fileCount = 0;
  settings: RunSettings | undefined;
  readonly leftOut = { count: 0, first: [] as { name: string; because: string }[] };

  constructor(
    private readonly spool: Spool,
    private readonly lookAt: (files: FoundFile[]) => Promise<FileLook[]>,
    private readonly signal: AbortSignal,
    private readonly onProgress: (files: number) => void,
  ) {
    this.hfp = new HfpSlices(spool);
  }

  readonly leaveOut = (name: string, because: string): void => {
    if (this.leftOut.count++ < NAMED_FILES) this.leftOut.first.push({ name, because });
  };

  add(inputs: Iterable<ImportInput> | AsyncIterable<ImportInput>): Promise<void> {
    const { spool, leaveOut } = this;
    async function* files(): AsyncIterable<FoundFile> {
      for await (const input of inputs) {
        if (typeof input === 'string') yield* filesUnder(input, leaveOut);
        else yield { name: input.name, place: await spool.add(input.bytes, 'gzip'), modifiedAtMs: Date.now() };
      }
    }
    return this.#addAll(files(), 0);
  }

  async #addAll(files: Iterable<FoundFile> | AsyncIterable<FoundFile>, depth: number): Promise<void> {
    const waiting: FoundFile[] = [];
    const addWaiting = async () => {
      const some = waiting.splice(0);
      for (const [index, seen] of (await this.lookAt(some)).entries()) await this.#addOne(at(some, index), seen, depth);
    };
    try {
      for await (const file of files) {
        this.signal.throwIfAborted();
        this.onProgress(++this.#fileCount);
        if (waiting.push(file) === FILES_AT_ONCE) await addWaiting();
      }
    } finally {
      if (!this.signal.aborted) await addWaiting();
    }
  }

  async #addOne(file: FoundFile, seen: FileLook, depth: number): Promise<void> {
    const { name, place } = file;
    try {
      if (seen.is === 'snapshot') this.snapshots.push({ ...seen, name, place });
      else if (seen.is === 'hfp') await this.hfp.addFile(place, this.signal);
      else if (seen.is === 'stray') {
        if (ARCHIVED_TIMETABLE.test(name)) this.timetables.set(decodeURIComponent(basename(name)), place);
        else if (!ARCHIVE_NOTE.test(name)) this.leaveOut(name, seen.because);
      } else if (depth === MAX_NESTING) this.leaveOut(name, 'It is packed too many times over.');
      else if (seen.is === 'tar') await this.#addAll(filesInTar(file, this.spool), depth + 1);
      else await this.#addZip(file, depth);
    } catch (error) {
      this.signal.throwIfAborted();
      // A full disk is no fault of the file.
      if (error instanceof Error && 'syscall' in error && error.syscall === 'write') {
        throw new InputError('no-room', `${name} could not be unpacked: ${error.message}`, 'Make room in --data-dir.');
      }
      this.leaveOut(name, seen.is === 'stray' ? seen.because : `It could not be read to its end: ${messageOf(error)}`);
    }
  }

  async #addZip(zip: FoundFile, depth: number): Promise<void> {
    const files = await filesInZip(zip, this.spool, this.leaveOut);
    if (ARCHIVE_SEGMENT.test(zip.name)) await this.#addSegment(zip, files);
    else if (files.some(({ name }) => name.endsWith('/stop_times.txt')))
      this.leaveOut(zip.name, 'It is a timetable, which counts only if --gtfs names it.');
    else await this.#addAll(files, depth + 1);
  }

  async #addSegment({ name, place }: FoundFile, files: FoundFile[]): Promise<void> {
    const { settings, entries } = unpackSegment(await buffer(unpackedStream(place)), name);
    this.settings = settings;
    // A segment lists its bodies in the order of its files.
    for (const [index, { feed, format, time, receivedAtMs, timetableIds }] of entries.entries()) {
      const body = { format, time, receivedAtMs, timetableIds, place: at(files, index).place };
      getOrCreate(this.archived, feed, () => []).push(body);
    }
  }
}
