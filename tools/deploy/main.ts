// Checks the deployment files on Linux without a Docker engine; docs/contributing/testing.md says what it needs.
// Given a folder, it keeps the image there and uses it again.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { CHECKS } from './checks.ts';
import { CHECKOUT } from './files.ts';
import { buildImage } from './image.ts';
import { run, type Service, Stack } from './stack.ts';
import { STAND_INS } from './stand-ins.ts';

if (process.getuid?.() === 0) throw new Error('Run this as an ordinary user, as the image does.');

const outputOf = async (program: string, ...args: string[]) =>
  (await run(program, args, { cwd: CHECKOUT, env: { PATH: process.env.PATH } })).stdout;

// Without the checkout's own .env, which may name real feeds.
const compose = await outputOf('docker-compose', '--env-file=/dev/null', '--profile=*', 'config', '--format=json');
const services: Record<string, Service> = JSON.parse(compose).services;
await outputOf('promtool', 'check', 'config', 'deploy/prometheus/prometheus.yml');
await outputOf('promtool', 'test', 'rules', 'deploy/prometheus/alerts.test.yml');
console.log('ok  the Compose file is valid, and the alert rules pass their tests');

const folder = mkdtempSync(join(tmpdir(), 'linepulse-deploy-'));
const image = resolve(process.argv[2] ?? join(folder, 'image'));
const stack = new Stack(services, image, folder);
try {
  if (!existsSync(join(image, 'data'))) buildImage(image);
  console.log(`ok  the image's steps leave ${(await outputOf('du', '-sm', join(image, 'app'))).split('\t')[0]} MB`);
  const names = Object.keys(services).filter((name) => services[name]?.build || name in STAND_INS);
  await Promise.all(names.map((name) => stack.start(name)));
  console.log(`ok  healthy: ${names.join(', ')}`);
  for (const check of CHECKS) console.log(`ok  ${await check(stack)}`);
} finally {
  await stack.stop();
  rmSync(folder, { recursive: true, force: true });
}
