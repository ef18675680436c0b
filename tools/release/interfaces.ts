/** Lists what a build offers its users, one name to a line, by asking the build itself. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { query } from '../testing/embedded.ts';
import type { Deployment } from './deployment.ts';
import { restore } from './fixture.ts';

export const RECORD = new URL('interfaces.txt', import.meta.url);

/** The others are internal. */
const DOCUMENTED_VIEWS = ['delay_windows', 'stop_visits', 'trips', 'positions', 'position_points', 'position_paths'];
const PATHS_OUTSIDE_OPENAPI = ['/healthz', '/readyz', '/metrics', '/admin/queues', '/api/v1/openapi.json'];

interface Schema {
  $ref?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  enum?: unknown[];
  const?: unknown;
}

interface Operation {
  parameters?: { name: string; in: string; schema?: Schema }[];
  responses?: Record<string, { content?: Record<string, { schema?: Schema }> }>;
}

/** Each field by its path, and each value of a fixed set. References are followed, since their names are no promise. */
function fieldsOf(schema: Schema | undefined, root: object, path: string): string[] {
  if (!schema) return [];
  if (schema.$ref) {
    const steps = schema.$ref.split('/').slice(1);
    const target = steps.reduce((node, step) => Reflect.get(node, step), root);
    return fieldsOf(target, root, path);
  }
  const { properties = {}, additionalProperties: entry, items, anyOf = [], oneOf = [], allOf = [] } = schema;
  const values = schema.enum ?? (schema.const === undefined ? [] : [schema.const]);
  return [
    ...values.map((value) => `${path} = ${value}`),
    ...Object.entries(properties).flatMap(([name, inner]) => [
      `${path}.${name}`,
      ...fieldsOf(inner, root, `${path}.${name}`),
    ]),
    ...(typeof entry === 'object' ? fieldsOf(entry, root, `${path}.*`) : []),
    ...fieldsOf(items, root, `${path}[]`),
    ...[...anyOf, ...oneOf, ...allOf].flatMap((inner) => fieldsOf(inner, root, path)),
  ];
}

async function apiOf({ get }: Deployment): Promise<string[]> {
  const root: { paths: Record<string, Record<string, Operation>> } = JSON.parse(await get('/api/v1/openapi.json'));
  const lines: string[] = [];
  for (const [path, methods] of Object.entries(root.paths)) {
    for (const [method, { parameters = [], responses = {} }] of Object.entries(methods)) {
      const name = `api ${method.toUpperCase()} ${path}`;
      lines.push(name);
      for (const parameter of parameters) {
        const named = `${name} ${parameter.in} ${parameter.name}`;
        lines.push(named, ...fieldsOf(parameter.schema, root, named));
      }
      for (const [status, { content = {} }] of Object.entries(responses)) {
        for (const [type, { schema }] of Object.entries(content)) {
          // Every path has the same errors.
          const named = status.startsWith('2') ? `${name} ${type}` : `api error ${type}`;
          lines.push(named, ...fieldsOf(schema, root, `${named} `));
        }
      }
    }
  }
  for (const path of PATHS_OUTSIDE_OPENAPI) {
    await get(path);
    lines.push(`api GET ${path}`);
  }
  return lines;
}

/** The entries under one heading of a help text, each with its wrapped lines joined. */
const entriesOf = (help: string, heading: string): string[] =>
  (help.split(`\n${heading}:\n`)[1]?.split('\n\n')[0] ?? '')
    .split(/^ {2}(?=\S)/m)
    .slice(1)
    .map((entry) => entry.replace(/\n +/g, ' '));

const choicesOf = (entry: string): string[] =>
  (/choices: ((?:"[^"]+"(?:, )?)+)/.exec(entry)?.[1]?.match(/[^", ]+/g) ?? []).map(String);

async function commandsOf({ run }: Deployment): Promise<string[]> {
  const top = await run('--help');
  const names = entriesOf(top, 'Commands').flatMap((entry) => /^(?!help)[\w-]+/.exec(entry) ?? []);
  const lines: string[] = [];
  for (const name of ['', ...names]) {
    const help = name ? await run(name, '--help') : top;
    const command = `command linepulse ${name}`.trim();
    lines.push(command);
    for (const entry of entriesOf(help, 'Arguments')) lines.push(...choicesOf(entry).map((is) => `${command} ${is}`));
    for (const entry of entriesOf(help, 'Options')) {
      for (const flag of entry.split('  ')[0]?.match(/(?<!\S)--?[\w-]+/g) ?? []) {
        lines.push(`${command} ${flag}`, ...choicesOf(entry).map((choice) => `${command} ${flag} ${choice}`));
      }
    }
  }
  return lines;
}

async function exportsOf({ run }: Deployment): Promise<string[]> {
  const lines: string[] = [];
  for (const args of [['windows'], ['positions'], ['visits', '--with-source'], ['trips']]) {
    const [header = ''] = (await run('export', ...args, '--network', 'city')).trim().split('\r\n');
    lines.push(...header.split(',').map((column) => `export ${args[0]} ${column}`));
  }
  return lines;
}

/** A variable counts if the manual lists it and the program names it. */
function settingsOf({ program }: Deployment): string[] {
  const inPackage = (path: string) => readFileSync(join(dirname(program), '../../..', path), 'utf8');
  const schema = JSON.parse(inPackage('linepulse.schema.json'));
  const files = readdirSync(dirname(program), { recursive: true, encoding: 'utf8' });
  const code = files.filter((name) => name.endsWith('.js')).map((name) => readFileSync(join(dirname(program), name)));
  const isRelease = existsSync(join(dirname(program), '../../../docs/command-line.md'));
  const page = isRelease ? 'docs/command-line.md' : 'docs/reference/command-line.md';
  const variables = inPackage(page).match(/(?<=`)[A-Z]+(_[A-Z]+)+(?=`)/g) ?? [];
  return [
    ...fieldsOf(schema, schema, 'config '),
    ...variables.filter((name) => code.some((text) => text.includes(name))).map((name) => `environment ${name}`),
  ];
}

async function metricsOf({ get }: Deployment): Promise<string[]> {
  const text = await get('/metrics');
  const types = [...text.matchAll(/^# TYPE (linepulse_\w+) (\w+)/gm)].map(([, name, type]) => `${name} ${type}`);
  const labels = [...text.matchAll(/^(linepulse_\w+)\{(.*)\}/gm)].flatMap(([, name, pairs = '']) =>
    [...pairs.matchAll(/(\w+)="/g)].map(([, label]) => `${name} label ${label}`),
  );
  return [...types, ...labels].map((line) => `metric ${line}`);
}

async function viewsOf({ databaseUrl }: Deployment): Promise<string[]> {
  const rows = await query(
    databaseUrl,
    "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'public'",
  );
  return rows
    .filter((row) => DOCUMENTED_VIEWS.includes(String(row.table_name)))
    .map((row) => `view ${row.table_name} ${row.column_name}`);
}

export async function readInterfaces(deployment: Deployment): Promise<string[]> {
  // Exports need some history, and metrics show their labels only once they have a value.
  await restore(deployment);
  deployment.start(['up']);
  const commands = await commandsOf(deployment);
  await deployment.until('the API', () => deployment.get('/readyz'));
  const served = await Promise.all([apiOf, exportsOf, metricsOf, viewsOf].map((read) => read(deployment)));
  return [...new Set([...commands, ...settingsOf(deployment), ...served.flat()])].sort();
}
