import { readdirSync, readFileSync } from 'node:fs';

const MS_PER_TICK = 10;
const PAGE_BYTES = 4096;

export interface ProcessUsage {
  pid: number;
  parent: number;
  command: string;
  /** With that of its children that have ended. */
  cpuMs: number;
  residentBytes: number;
}

function usageOf(pid: number): ProcessUsage | null {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // Numbered from the process's state, the third field of proc(5).
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const ticks = fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
    const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
    const residentBytes = Number(fields[21]) * PAGE_BYTES;
    return { pid, parent: Number(fields[1]), command, cpuMs: ticks * MS_PER_TICK, residentBytes };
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

export const sumOf = (processes: ProcessUsage[], field: 'cpuMs' | 'residentBytes'): number =>
  processes.reduce((sum, usage) => sum + usage[field], 0);
