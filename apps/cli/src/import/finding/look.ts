import { messageOf } from '@linepulse/base';
import { isHfp, unpackedHead } from '../../recordings/hfp-file.ts';
import { lookAtBody } from '../../recordings/saved-body.ts';
import { type Place, readHead, readWhole } from './places.ts';

export interface FoundFile {
  /** Its path, which goes on into a zip or tar file. */
  name: string;
  place: Place;
  modifiedAtMs: number;
}

export type SnapshotLook = ReturnType<typeof lookAtSnapshot>;
export type FileLook = SnapshotLook | { is: 'zip' | 'tar' | 'hfp' } | { is: 'stray'; because: string };

function lookAtSnapshot({ name, place, modifiedAtMs }: FoundFile) {
  const seen = lookAtBody(name, { size: place.length, mtimeMs: modifiedAtMs }, () => readWhole(place));
  return { is: 'snapshot' as const, ...seen };
}

/** What a file is, by its bytes. */
export function look(file: FoundFile): FileLook {
  try {
    const head = unpackedHead(readHead(file.place));
    if (head.toString('latin1', 0, 4) === 'PK\x03\x04') return { is: 'zip' };
    if (head.toString('latin1', 257, 262) === 'ustar') return { is: 'tar' };
    return isHfp(file.name, head) ? { is: 'hfp' } : lookAtSnapshot(file);
  } catch (error) {
    return { is: 'stray', because: messageOf(error) };
  }
}
