import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { at, InputError } from '@linepulse/base';
import { compareEntryIds, release } from '@linepulse/engine';
import { isoTime, toSeconds } from '@linepulse/model';
import { type FileStore, LOCAL_FILES } from '@linepulse/store';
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
  /** The time of writing of the last segment that was begun. */
  'segment-time': number;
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

/** The archives are in the bucket if there is one, and else in the data directory. */
export interface ArchivePlace {
  dataDir: string;
  fileStore?: FileStore | undefined;
}

const rootOf = ({ dataDir, fileStore }: ArchivePlace) => (fileStore ? 'archive' : archiveRoot(dataDir));

/**
 * One network's archive: a folder of segments for each day of writing, and the timetables that they name. A file
 * appears whole and never changes, so archivers on several machines can share the folder.
 */
export class Archive {
  readonly timetablesFolder: string;

  constructor(
    readonly folder: string,
    readonly files: FileStore = LOCAL_FILES,
  ) {
    this.timetablesFolder = join(folder, 'timetables/');
  }

  static in(place: ArchivePlace, network: string): Archive {
    return new Archive(join(rootOf(place), network), place.fileStore);
  }

  static of(dataDir: string, network: string): Archive {
    return Archive.in({ dataDir }, network);
  }

  static async networksIn(place: ArchivePlace): Promise<string[]> {
    const networks: string[] = [];
    for (const folder of await (place.fileStore ?? LOCAL_FILES).list(`${rootOf(place)}/`)) {
      if (await Archive.in(place, basename(folder)).exists()) networks.push(basename(folder));
    }
    return networks;
  }

  async exists(): Promise<boolean> {
    const hasTimetables = (await this.files.list(join(this.folder, '/'))).includes(this.timetablesFolder);
    return hasTimetables || (await this.dayFolders()).length > 0;
  }

  async addSegment(segment: Segment, nowMs: number): Promise<void> {
    const times = segment.entries.map(({ time }) => time);
    const name = [Math.min(...times), Math.max(...times), at(segment.entries, 0).id, nowMs].join('_');
    // That folder marks an archive, even one with no timetable.
    await this.files.makeFolder(this.timetablesFolder);
    const parts = packSegment(segment);
    await this.files.put(join(this.folder, isoTime(toSeconds(nowMs)).slice(0, 10), `${name}.zip`), parts);
    parts.forEach(release);
  }

  /** The file's time says when it was last named by a segment, and so when it can go. */
  async keepTimetable(id: string, nowMs: number, serialized: () => Promise<Uint8Array>): Promise<void> {
    const path = this.#timetablePath(id);
    if (await this.files.touch(path, nowMs)) return;
    await this.files.put(path, await serialized());
    await this.files.touch(path, nowMs);
  }

  readTimetable(id: string): Promise<Buffer> {
    return this.#read(this.#timetablePath(id));
  }

  /** Oldest first. */
  async dayFolders(): Promise<string[]> {
    return (await this.files.list(join(this.folder, '/'))).filter((path) => /\/\d{4}-\d\d-\d\d\/$/.test(path));
  }

  /** In the order in which their bodies were received. Two archivers may both have written a body. */
  async segmentFiles(days?: string[]): Promise<SegmentFile[]> {
    const files: SegmentFile[] = [];
    for (const day of days ?? (await this.dayFolders())) {
      for (const path of await this.files.list(day)) {
        const [, from, to, firstId, writtenAtMs] = SEGMENT_NAME.exec(basename(path)) ?? [];
        if (firstId)
          files.push({ path, from: Number(from), to: Number(to), firstId, writtenAtMs: Number(writtenAtMs) });
      }
    }
    return files.sort((a, b) => compareEntryIds(a.firstId, b.firstId));
  }

  readonly readSegment = async ({ path }: SegmentFile): Promise<Segment> => unpackSegment(await this.#read(path), path);

  async readNote<Name extends keyof Notes>(name: Name): Promise<Notes[Name] | null> {
    return JSON.parse(String(await this.files.get(this.#notePath(name))));
  }

  writeNote<Name extends keyof Notes>(name: Name, value: Notes[Name]): Promise<void> {
    return this.files.put(this.#notePath(name), Buffer.from(JSON.stringify(value)));
  }

  dropNote(name: keyof Notes): Promise<void> {
    return this.files.delete(this.#notePath(name));
  }

  async noteLoss(untilMs: number): Promise<void> {
    await this.writeNote('lost-until', Math.max(untilMs, (await this.readNote('lost-until')) ?? 0));
  }

  async #read(path: string): Promise<Buffer> {
    const bytes = await this.files.get(path);
    if (!bytes) throw new InputError('damaged-archive', `${path} is missing from the archive.`);
    return bytes;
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
