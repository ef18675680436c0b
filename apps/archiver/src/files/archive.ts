import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { at } from '@linepulse/base';
import { compareEntryIds, release } from '@linepulse/engine';
import { isoTime, toSeconds } from '@linepulse/model';
import { packSegment, type Segment, unpackSegment } from './segment.ts';

export interface SegmentFile {
  path: string;
  /** The earliest and the latest time of its bodies. */
  from: number;
  to: number;
  firstId: string;
  writtenAtMs: number;
}

const SEGMENT_NAME = /^(\d+)_(\d+)_(\d+-\d+)_(\d+)\.zip$/;

/** Small files beside the segments. */
interface Notes {
  /** The retention of the installation that last listed the network. */
  'kept-seconds': number;
  /** Segments written up to this time may have been deleted. */
  'lost-until': number;
  rebuild: Rebuild;
}

/** History that the database may lack, and that the archive has. */
export interface Rebuild {
  cause: 'restore' | 'redis';
  /** What was archived from this time on is played. */
  fromMs: number;
  notBeforeMs: number;
}

export const archiveRoot = (dataDir: string): string => join(dataDir, 'archive');

/**
 * One network's archive: a folder of segments for each day of writing, and the timetables that they name. A file
 * appears whole and never changes, so archivers on several machines can share the folder.
 */
export class Archive {
  readonly timetablesFolder: string;

  constructor(readonly folder: string) {
    this.timetablesFolder = join(folder, 'timetables');
  }

  static of(dataDir: string, network: string): Archive {
    return new Archive(join(archiveRoot(dataDir), network));
  }

  static async networksIn(dataDir: string): Promise<string[]> {
    return (await namesIn(archiveRoot(dataDir))).filter((network) => Archive.of(dataDir, network).exists);
  }

  get exists(): boolean {
    return existsSync(this.timetablesFolder);
  }

  async addSegment(segment: Segment, nowMs: number): Promise<void> {
    const times = segment.entries.map(({ time }) => time);
    const name = [Math.min(...times), Math.max(...times), at(segment.entries, 0).id, nowMs].join('_');
    await mkdir(this.timetablesFolder, { recursive: true, mode: 0o700 });
    const parts = packSegment(segment);
    await writeWhole(join(this.folder, isoTime(toSeconds(nowMs)).slice(0, 10), `${name}.zip`), parts);
    parts.forEach(release);
  }

  /** The file's time says when it was last named by a segment, and so when it can go. */
  async keepTimetable(id: string, nowMs: number, serialized: () => Promise<Uint8Array>): Promise<void> {
    const path = this.#timetablePath(id);
    if (!existsSync(path)) await writeWhole(path, await serialized());
    await utimes(path, nowMs / 1000, nowMs / 1000);
  }

  readTimetable(id: string): Promise<Buffer> {
    return readFile(this.#timetablePath(id));
  }

  /** Oldest first. */
  async dayFolders(): Promise<string[]> {
    return (await namesIn(this.folder))
      .filter((name) => /^\d{4}-\d\d-\d\d$/.test(name))
      .map((day) => join(this.folder, day));
  }

  /** In the order in which their bodies were received. Two archivers may both have written a body. */
  async segmentFiles(days?: string[]): Promise<SegmentFile[]> {
    const files: SegmentFile[] = [];
    for (const day of days ?? (await this.dayFolders())) {
      for (const name of await namesIn(day)) {
        const [, from, to, firstId, writtenAtMs] = SEGMENT_NAME.exec(name) ?? [];
        const path = join(day, name);
        if (firstId)
          files.push({ path, from: Number(from), to: Number(to), firstId, writtenAtMs: Number(writtenAtMs) });
      }
    }
    return files.sort((a, b) => compareEntryIds(a.firstId, b.firstId));
  }

  async readSegment({ path }: SegmentFile): Promise<Segment> {
    return unpackSegment(await readFile(path), path);
  }

  /** Zero if it has no segment. */
  async newestWrittenAtMs(): Promise<number> {
    const files = await this.segmentFiles((await this.dayFolders()).slice(-1));
    return files.reduce((newest, { writtenAtMs }) => Math.max(newest, writtenAtMs), 0);
  }

  async readNote<Name extends keyof Notes>(name: Name): Promise<Notes[Name] | null> {
    const path = this.#notePath(name);
    return existsSync(path) ? JSON.parse(await readFile(path, 'utf8')) : null;
  }

  writeNote<Name extends keyof Notes>(name: Name, value: Notes[Name]): Promise<void> {
    return writeWhole(this.#notePath(name), Buffer.from(JSON.stringify(value)));
  }

  dropNote(name: keyof Notes): Promise<void> {
    return rm(this.#notePath(name), { force: true });
  }

  async noteLoss(untilMs: number): Promise<void> {
    await this.writeNote('lost-until', Math.max(untilMs, (await this.readNote('lost-until')) ?? 0));
  }

  #notePath(name: keyof Notes): string {
    return join(this.folder, `${name}.json`);
  }

  #timetablePath(id: string): string {
    return join(this.timetablesFolder, encodeURIComponent(id));
  }
}

export const namesIn = async (folder: string): Promise<string[]> =>
  existsSync(folder) ? (await readdir(folder)).sort() : [];

async function writeWhole(path: string, bytes: Uint8Array | Uint8Array[]): Promise<void> {
  const partial = `${path}.${randomUUID()}.partial`;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  try {
    await writeFile(partial, bytes, { flush: true });
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}
