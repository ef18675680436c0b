import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { DAY } from '@linepulse/model';
import type { History, StoredDay } from '../history.ts';
import { linesOn, loadLineDay } from '../line-days.ts';
import { judgeLine } from '../measuring/judge.ts';
import { basisOf } from './basis.ts';
import { dayFolder, isUntouched, isWhole, keepCopy, nameFor, networkFolder, pathsIn, remove } from './copies.ts';
import { parquetOf } from './parquet.ts';
import { filesInDatabase } from './store.ts';
import { workshopOf } from './workshop.ts';

export interface ListedFile {
  date: string;
  basis: string;
  endsAt: number;
  name: string;
}

/** By service date. */
export async function listedFiles({ source, network }: History): Promise<Map<string, ListedFile>> {
  const rows = await source.db.query<ListedFile>(
    `SELECT to_char(service_date, 'YYYYMMDD') AS date, basis, ends_at::float8 AS "endsAt", name
     FROM visit_files WHERE network = $1`,
    [network],
  );
  return new Map(rows.map((row) => [row.date, row]));
}

export const isCurrent = (day: StoredDay, file: ListedFile | undefined): file is ListedFile =>
  file !== undefined && file.basis === basisOf(day, file.endsAt);

const storeOf = ({ source }: History) => source.fileStore ?? filesInDatabase(source.db);
const storedPathOf = ({ network }: History, { date, name }: Pick<ListedFile, 'date' | 'name'>) =>
  dayFolder('visits', network, date) + name;
export const copyPathOf = (history: History, file: Pick<ListedFile, 'date' | 'name'>): string =>
  join(workshopOf(history.source).folder, storedPathOf(history, file));

/** A folder holds one file, so that other programs can read the folders as a table. */
async function keepOnly(history: History, path: string, bytes: Buffer): Promise<string> {
  await keepCopy(history.source, path, bytes);
  await remove((await pathsIn(dirname(path))).filter((other) => other !== path));
  return path;
}

async function* judgedLines(history: History, day: StoredDay, signal?: AbortSignal) {
  let tripCount = 0;
  for (const line of await linesOn(history, await history.serviceDay(day))) {
    signal?.throwIfAborted();
    const trips = judgeLine(await loadLineDay(history, day, line), history.now, tripCount);
    tripCount += trips.length;
    yield trips;
  }
}

/** Stores and lists a day's file, and gives the path of this machine's copy. */
export async function keepDayFile(history: History, day: StoredDay, endsAt: number, bytes: Buffer): Promise<string> {
  const { source, network } = history;
  const file = { date: day.date, name: await nameFor(bytes, endsAt) };
  await storeOf(history).put(storedPathOf(history, file), bytes);
  await source.db.query(
    `INSERT INTO visit_files SELECT network, service_date, $3, $4, $5 FROM observed_days
     WHERE network = $1 AND service_date = $2 FOR KEY SHARE
     ON CONFLICT (network, service_date) DO UPDATE SET basis = $3, ends_at = $4, name = $5`,
    [network, day.date, basisOf(day, endsAt), endsAt, file.name],
  );
  for (const path of await storeOf(history).list(dayFolder('visits', network, day.date))) {
    if (path !== storedPathOf(history, file)) await storeOf(history).delete(path);
  }
  return keepOnly(history, copyPathOf(history, file), bytes);
}

/** The path of a closed day's file on this machine. It is fetched, or else made, unless it is there and sound. */
export async function closedDayFile(
  history: History,
  day: StoredDay,
  { listed, endsAt, signal }: { listed?: ListedFile; endsAt: number; signal?: AbortSignal | undefined },
): Promise<string> {
  if (listed && isUntouched(copyPathOf(history, listed))) return copyPathOf(history, listed);
  return workshopOf(history.source).once(`${history.network} ${day.date} ${basisOf(day, endsAt)}`, async () => {
    const bytes = listed && (await storeOf(history).get(storedPathOf(history, listed)));
    const isSound = listed && bytes && (await isWhole(listed.name, bytes));
    const path = await (isSound
      ? keepOnly(history, copyPathOf(history, listed), bytes)
      : keepDayFile(
          history,
          day,
          endsAt,
          await parquetOf(history.source, day.date, judgedLines(history, day, signal)),
        ));
    await dropOldCopies(history);
    return path;
  });
}

/** Deletes this machine's copies of days that are no longer stored, and what killed processes left. */
export async function dropOldCopies(history: History): Promise<void> {
  const { folder, scratchFolder } = workshopOf(history.source);
  // Looked at before the list, as a file is listed before it is copied here.
  const [closed, open, derived] = [
    await pathsIn(join(folder, networkFolder('visits', history.network))),
    await pathsIn(join(folder, networkFolder('open', history.network))),
    await pathsIn(join(folder, networkFolder('derived', history.network))),
  ];
  const listed = [...(await listedFiles(history)).values()];
  const kept = new Set(listed.map((file) => dirname(copyPathOf(history, file))));
  await remove(closed.filter((path) => !kept.has(path)));
  const isStale = (path: string) => (statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0) < Date.now() - DAY * 1000;
  const keptDays = new Set([...kept].map((path) => basename(path)));
  const unlisted = derived.filter((path) => !keptDays.has(basename(path)));
  await remove([...open, ...unlisted, ...(await pathsIn(scratchFolder))].filter(isStale));
}

/** Deletes from the store the files of days that are no longer stored. */
export async function dropOldFiles(history: History, days: readonly StoredDay[]): Promise<void> {
  const kept = new Set(days.map(({ date }) => dayFolder('visits', history.network, date)));
  for (const path of await storeOf(history).list(networkFolder('visits', history.network))) {
    if (!kept.has(path.slice(0, path.lastIndexOf('/') + 1))) await storeOf(history).delete(path);
  }
}
