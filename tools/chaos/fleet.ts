import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { at, getOrCreate } from '@linepulse/base';
import { oneAtATime } from '@linepulse/engine';
import { type CommandOptions, type RunningCommand, startLinepulse } from '../testing/cli.ts';
import { freePort } from '../testing/services/ports.ts';
import { until } from './wait.ts';

export const ROLES = ['fetcher', 'subscriber', 'differ', 'aggregator', 'archiver', 'api'] as const;
export type RoleName = (typeof ROLES)[number];

export const SOURCES: readonly RoleName[] = ['fetcher', 'subscriber'];

const PROCESSES_PER_ROLE = 2;
const TRAP_WAITS_MS = 3_000;
const RETRY_START_MS = 500;

export interface Trap {
  /** It springs at the first write that holds all of these. */
  texts: readonly string[];
  isAfterWrite: boolean;
  /** `hang-up` drops the connection, so that the reply is lost. */
  blow: 'SIGKILL' | 'SIGSTOP' | 'SIGTERM' | 'hang-up';
}

const isTraceOfFullDisk = (line: string) => /(MISCONF|ENOSPC).*\\n +at |^\w*Error.*(MISCONF|ENOSPC)/.test(line);

type Launch = CommandOptions & { cwd: string };

/** One place in the fleet, and the process that fills it now. */
export class Worker {
  /** Whether it is running, and no fault has claimed it. */
  isFree = false;
  /** The stack traces that its processes logged for a full disk. */
  readonly traces: string[] = [];
  #process: RunningCommand | undefined;
  #isRetired = false;

  constructor(
    readonly role: RoleName,
    readonly port: number,
    private readonly launch: Launch,
    private readonly crashes: string[],
  ) {}

  /** Tries again, as a supervisor would, if it finds Redis away. */
  async start(): Promise<void> {
    await until(`a ${this.role} was running`, async () => {
      if (this.#isRetired) return true;
      const process = startLinepulse(['worker', this.role, '--port', `${this.port}`], this.launch);
      this.#process = process;
      await process
        .prints(new RegExp(`The ${this.role} is running`))
        .catch((error) => sleep(RETRY_START_MS).then(() => Promise.reject(error)));
      void process.ended.then(({ code, stderr }) => code && this.crashes.push(`${this.role}: ${stderr.slice(-2_000)}`));
      void process.ended.then(({ stderr }) => this.traces.push(...stderr.split('\n').filter(isTraceOfFullDisk)));
      return true;
    });
    this.isFree = true;
  }

  signal(name: NodeJS.Signals): void {
    this.#process?.signal(name);
  }

  async end(signal: NodeJS.Signals): Promise<void> {
    await this.#process?.stop(signal);
  }

  async replace(signal: NodeJS.Signals): Promise<void> {
    await this.end(signal);
    await this.start();
  }

  /** Says whether the trap sprang. If the worker makes no such write for a while, it is disarmed. */
  async set(trap: Trap, waitMs = TRAP_WAITS_MS): Promise<boolean> {
    const sprung = () => this.#process?.output.stderr.split('The trap has sprung').length;
    const before = sprung();
    this.#arm(trap);
    return until('the trap sprang', () => sprung() !== before, waitMs).then(
      () => true,
      () => this.#arm(null),
    );
  }

  retire(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    this.#isRetired = true;
    return this.end(signal);
  }

  #arm(trap: Trap | null): false {
    const file = join(this.launch.cwd, `trap-${this.#process?.pid}.json`);
    // A busy worker may be reading it for the signal before.
    writeFileSync(`${file}.new`, JSON.stringify(trap));
    renameSync(`${file}.new`, file);
    this.signal('SIGUSR2');
    return false;
  }
}

/** Real `linepulse worker` processes, several for each role. */
export class Fleet {
  readonly workers: Worker[] = [];
  /** The last words of each process that ended with an error. */
  readonly crashes: string[] = [];
  readonly #claims = new Map<RoleName, ReturnType<typeof oneAtATime>>();

  /** The sources wait for `startRole`, so that a consumer can be there before the first change. */
  async start(launch: Launch, roles: readonly RoleName[]): Promise<void> {
    const env = { ...launch.env, NODE_OPTIONS: `--import ${new URL('trap.js', import.meta.url)}` };
    for (const role of roles.flatMap((name) => Array<RoleName>(PROCESSES_PER_ROLE).fill(name))) {
      this.workers.push(new Worker(role, await freePort(), { ...launch, env }, this.crashes));
    }
    await Promise.all(roles.filter((role) => !SOURCES.includes(role)).map((role) => this.startRole(role)));
  }

  async startRole(role: RoleName): Promise<void> {
    await Promise.all(this.of(role).map((worker) => worker.start()));
  }

  of(role: RoleName): Worker[] {
    return this.workers.filter((worker) => worker.role === role);
  }

  /** Claims a free process of a role, as soon as there is one. They take turns, and so do the claims, lest one starve. */
  claim(role: RoleName): Promise<Worker> {
    const inTurn = getOrCreate(this.#claims, role, oneAtATime);
    return inTurn(async () => {
      const free = () => this.of(role).filter(({ isFree }) => isFree);
      await until(`a ${role} was free`, () => free().length > 0);
      const worker = at(free(), 0);
      worker.isFree = false;
      this.workers.push(...this.workers.splice(this.workers.indexOf(worker), 1));
      return worker;
    });
  }

  async stop(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.retire()));
  }
}
