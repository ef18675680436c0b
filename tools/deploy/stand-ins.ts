import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findPostgis } from '../testing/services/programs.ts';

export interface Container {
  /** A loopback address of its own, so that every port can stay as the Compose file gives it. */
  address: string;
  command: string[];
  env: Record<string, string>;
  /** Where a path of the container lies on this machine. */
  local(path: string): string;
}

const JAEGER_PORTS = {
  'admin.http.host-port': 14269,
  'collector.grpc-server.host-port': 14250,
  'reporter.grpc.host-port': 14250,
  'collector.http-server.host-port': 14268,
  'collector.zipkin.host-port': 9411,
  'http-server.host-port': 5778,
  'processor.jaeger-binary.server-host-port': 6832,
  'processor.jaeger-compact.server-host-port': 6831,
  'processor.zipkin-compact.server-host-port': 5775,
  'query.grpc-server.host-port': 16685,
  'query.http-server.host-port': 16686,
};

/** Sets up a database as the image does at its first start. */
async function postgres({ address, env, local }: Container): Promise<string[]> {
  const server = await findPostgis();
  const { POSTGRES_USER: user = '', POSTGRES_PASSWORD: password = '' } = env;
  const data = local('/var/lib/postgresql/data');
  writeFileSync(`${data}.password`, password);
  const options = ['-U', user, `--pwfile=${data}.password`, '--auth=scram-sha-256', '--encoding=UTF8', '--no-sync'];
  execFileSync(join(dirname(server), 'initdb'), [...options, data], { stdio: 'pipe' });
  execFileSync(server, ['--single', '-D', data, 'postgres'], { input: `CREATE DATABASE ${user}`, stdio: 'pipe' });
  return [server, '-D', data, '-h', address, '-k', ''];
}

/** The local command line for each service that has a published image. Grafana has none, and is not run. */
export const STAND_INS: Record<string, (container: Container) => string[] | Promise<string[]>> = {
  postgres,
  redis: ({ address, command }) => [...command, '--bind', address],
  prometheus: ({ address, command }) => ['prometheus', ...command, `--web.listen-address=${address}:9090`],
  jaeger: ({ address, command }) => [
    'jaeger-all-in-one',
    ...command,
    ...Object.entries(JAEGER_PORTS).map(([flag, port]) => `--${flag}=${address}:${port}`),
  ],
};
