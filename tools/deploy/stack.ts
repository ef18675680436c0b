import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { at, range } from '@linepulse/base';
import { type Child, startChild } from '@linepulse/services';
import { CHECKOUT } from './files.ts';
import { imageEnvironment } from './image.ts';
import { type Container, STAND_INS } from './stand-ins.ts';

export const run = promisify(execFile);

/** As `docker-compose config` gives it. */
export interface Service {
  build?: unknown;
  command: string[] | null;
  environment?: Record<string, string>;
  volumes?: { type: string; source: string; target: string }[];
  depends_on?: Record<string, unknown>;
  healthcheck: { test: string[] };
}

/** The Compose file's services as local processes, with two replicas of every role. */
export class Stack {
  readonly roles: Child[] = [];
  readonly #others: Child[] = [];
  readonly #started = new Map<string, Promise<unknown>>();

  constructor(
    private readonly services: Record<string, Service>,
    private readonly image: string,
    private readonly folder: string,
  ) {
    cpSync(join(CHECKOUT, 'deploy'), join(folder, 'deploy'), { recursive: true });
    this.#edit('deploy/simulated.yaml', (text) => this.#resolveNames(text));
    const targets = range(2).map((replica) => `"${this.addressOf('api', replica)}:8080"`);
    this.#edit('deploy/prometheus/prometheus.yml', (text) =>
      text.replace(/dns_sd_configs.*/, `static_configs: [{ targets: [${targets}] }]`),
    );
  }

  addressOf(name: string, replica = 0): string {
    return `127.80.${replica}.${Object.keys(this.services).indexOf(name) + 1}`;
  }

  /** Resolves once the service's own health check passes. */
  start(name: string): Promise<unknown> {
    const { depends_on: needed = {}, command } = this.#service(name);
    const started =
      this.#started.get(name) ??
      Promise.all(Object.keys(needed).map((other) => this.start(other))).then(() =>
        Promise.all(range(command?.[0] === 'worker' ? 2 : 1).map((replica) => this.#startReplica(name, replica))),
      );
    this.#started.set(name, started);
    return started;
  }

  /** As `docker compose run api …` does. */
  async linepulse(...args: string[]): Promise<string> {
    const line = this.#inside(this.#container('api', 0), ['linepulse', ...args]);
    return (await run('env', line, { maxBuffer: Infinity })).stdout;
  }

  async stop(): Promise<void> {
    for (const group of [this.roles, this.#others]) await Promise.all(group.map((child) => child.stop()));
  }

  async #startReplica(name: string, replica: number): Promise<void> {
    const container = this.#container(name, replica);
    const { address, command } = container;
    const host = command.includes('--host') ? [] : ['--host', address];
    const line = (await STAND_INS[name]?.(container)) ?? ['linepulse', ...command, ...host];
    const [kind, ...test] = this.#service(name).healthcheck.test.map((word) => word.replace('127.0.0.1', address));
    const check = kind === 'CMD' ? test : ['sh', '-c', ...test];
    const isReady = () => run(at(check, 0), check.slice(1)).then(Boolean, () => sleep(1000, false));
    const child = await startChild({ name, command: 'env', args: this.#inside(container, line), isReady });
    (command[0] === 'worker' ? this.roles : this.#others).push(child);
  }

  #container(name: string, replica: number): Container {
    const { build, command, environment, volumes = [] } = this.#service(name);
    const address = this.addressOf(name, replica);
    const mounts = volumes.map(({ type, source, target }) => {
      const folder = join(this.folder, type === 'bind' ? `${source}/`.slice(CHECKOUT.length) : source);
      mkdirSync(folder, { recursive: true });
      return { folder, pattern: new RegExp(`(?<=^|=)${target}(?=/|$)`) };
    });
    const local = (text: string) => mounts.reduce((path, { pattern, folder }) => path.replace(pattern, folder), text);
    const adapt = (text: string) => local(this.#resolveNames(text).replace('0.0.0.0', address));
    // A Jaeger that is old enough to be packaged has no OTLP port.
    const zipkin = { OTEL_TRACES_EXPORTER: 'zipkin', OTEL_EXPORTER_ZIPKIN_ENDPOINT: 'http://jaeger:9411/api/v2/spans' };
    const given = build ? { ...imageEnvironment(), ...environment, ...zipkin } : { ...environment };
    const env = Object.fromEntries(Object.entries(given).map(([key, value]) => [key, adapt(value)]));
    return { address, command: (command ?? []).map(adapt), env, local };
  }

  /** Arguments for `env` that give a command the container's folder and variables, and no others. */
  #inside({ env }: Container, line: string[]): string[] {
    const variables = Object.entries({ PATH: `${this.image}/usr/local/bin:${process.env.PATH}`, ...env });
    return ['-i', '-C', this.folder, ...variables.map((pair) => pair.join('=')), ...line];
  }

  #resolveNames(text: string): string {
    return text.replace(/(?<=\/\/|@)[a-z]+(?=:\d)/g, (name) => (name in this.services ? this.addressOf(name) : name));
  }

  #edit(path: string, change: (text: string) => string): void {
    writeFileSync(join(this.folder, path), change(readFileSync(join(this.folder, path), 'utf8')));
  }

  #service(name: string): Service {
    const service = this.services[name];
    if (!service) throw new Error(`The Compose file has no service ${name}`);
    return service;
  }
}
