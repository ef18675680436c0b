import { readdirSync, readFileSync } from 'node:fs';

const MS_PER_TICK = 10;
const PAGE_BYTES = 4096;

export interface ProcessUsage {
  pid: number;
  parent: number;
  command: string;
  /** With that of its children that have ended. */
  cpuMs: number;
  mainThreadMs: number;
  residentBytes: number;
}

/** CPU time, in milliseconds: of the workers' main threads, of their other threads, and of the two servers. */
export type Cpu = Record<'workers' | 'threads' | 'redis' | 'database', number>;

export const totalOf = (cpu: Cpu): number => cpu.workers + cpu.threads + cpu.redis + cpu.database;

/** Numbered from the process's state, the third field of proc(5). */
function statOf(path: string): number[] {
  const stat = readFileSync(path, 'utf8');
  return stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .map(Number);
}

const msOf = (ticks: number[]) => MS_PER_TICK * ticks.reduce((sum, count) => sum + count, 0);

function usageOf(pid: number): ProcessUsage | null {
  try {
    const fields = statOf(`/proc/${pid}/stat`);
    const mainThreadMs = msOf(statOf(`/proc/${pid}/task/${pid}/stat`).slice(11, 13));
    const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
    const residentBytes = Number(fields[21]) * PAGE_BYTES;
    return { pid, parent: Number(fields[1]), command, cpuMs: msOf(fields.slice(11, 15)), mainThreadMs, residentBytes };
  } catch {
    return null; // It has ended since it was listed.
  }
}

export const cpuMsOfProcess = (pid: number): number => usageOf(pid)?.cpuMs ?? 0;

/** A process and all that descend from it. Linux only. */
export function processTree(root: number): ProcessUsage[] {
  const all = readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && usageOf(Number(name))) || []);
  const tree = all.filter(({ pid }) => pid === root);
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
  return tree;
}

export const sumOf = (processes: ProcessUsage[], field: 'cpuMs' | 'mainThreadMs' | 'residentBytes'): number =>
  processes.reduce((sum, usage) => sum + usage[field], 0);

/** Not `maxRSS`, which begins at the size of the process that started this one. */
export const peakBytesOf = (pid: number): number =>
  1024 * Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);

/** The product's processes that this one has started, without publishers, brokers and rivals. */
function productProcesses() {
  const tree = processTree(process.pid);
  const running = (program: RegExp) => tree.filter(({ command }) => program.test(command));
  return {
    workers: running(/^\S*node .*\/(host|linepulse)\.js /),
    redis: running(/^\S*(redis|valkey)-[a-z-]+ /),
    database: running(/^\S*postgres\b|^\S*node .*\/database\.js /),
  };
}

/** What the product's running processes have taken since they started. */
export function cpuSoFar(): Cpu {
  const { workers, redis, database } = productProcesses();
  return {
    workers: sumOf(workers, 'mainThreadMs'),
    threads: sumOf(workers, 'cpuMs') - sumOf(workers, 'mainThreadMs'),
    redis: sumOf(redis, 'cpuMs'),
    database: sumOf(database, 'cpuMs'),
  };
}

/** What all of the product's processes take meanwhile. None of them may end in between. */
export async function cpuOf(work: () => Promise<unknown>): Promise<Cpu> {
  const before = cpuSoFar();
  await work();
  const after = cpuSoFar();
  const spent = (part: keyof Cpu) => after[part] - before[part];
  return { workers: spent('workers'), threads: spent('threads'), redis: spent('redis'), database: spent('database') };
}

/** The memory that all of the product's running processes hold now. */
const residentMegabytes = (): number => sumOf(Object.values(productProcesses()).flat(), 'residentBytes') / 1e6;

/** The most memory that they hold together meanwhile, looked at twice a second. */
export async function peakMegabytesOf(work: () => Promise<unknown>): Promise<number> {
  let peak = 0;
  const look = () => {
    peak = Math.max(peak, residentMegabytes());
  };
  const timer = setInterval(look, 500);
  await work().finally(() => clearInterval(timer));
  look();
  return peak;
}
