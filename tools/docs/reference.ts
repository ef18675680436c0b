// The parts of the reference that are made from the code. Each stands in its page between two comments.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { openApiDocument } from '@linepulse/api';
import { createProgram } from '@linepulse/cli';
import { jsonSchema } from '@linepulse/config';
import type { Argument, Command, Option } from 'commander';
import type { z } from 'zod';
import { ROOT, readPage } from './pages.ts';

type Schema = z.core.JSONSchema.JSONSchema;

const code = (text: unknown) => `\`${text}\``;
const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
const table = (head: string[], rows: string[][]) =>
  [head, head.map(() => '-'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

/** The page describes these once, by hand. */
const COMMON_OPTIONS = ['--data-dir'];

function describeInput(name: string, { description, argChoices, defaultValue }: Argument | Option): string {
  const meaning = defaultValue ? `${description} (default: ${defaultValue})` : description;
  const choices = argChoices && `one of ${argChoices.map(code).join(', ')}`;
  return `- ${code(name)}: ${[meaning, choices].filter(Boolean).join('; ')}`;
}

function describeCommand(command: Command): string {
  const options = command.options.filter(({ long = '' }) => !COMMON_OPTIONS.includes(long));
  const usage = `linepulse ${command.name()} ${command.usage()}`;
  return [
    `### ${command.name()}\n`,
    `${capitalized(command.description())}.\n`,
    `${code(usage)}\n`,
    ...command.registeredArguments.map((argument) => describeInput(argument.name(), argument)),
    ...options.map((option) => describeInput(option.flags, option)),
  ].join('\n');
}

const commands = () => createProgram().commands.map(describeCommand).join('\n\n');

const isSchema = (part: unknown): part is Schema => part instanceof Object && !Array.isArray(part);

function defaultOf({ default: value }: Schema): string {
  if (Array.isArray(value)) return value.length > 0 ? code(`[${value.join(', ')}]`) : '';
  return value === undefined ? '' : code(value);
}

/** A table of a section's own keys, and then one for each section inside it. */
function describeSection(path: string, section: Schema): string[] {
  const { items, additionalProperties: entry, properties = {}, required = [] } = section;
  if (isSchema(items)) return describeSection(path, items);
  if (isSchema(entry)) return describeSection(`${path}.ID`, entry);
  const keys = Object.entries(properties).flatMap(([key, part]) => (isSchema(part) ? [{ key, part }] : []));
  const rows = keys.map(({ key, part }) => [
    code(key),
    required.includes(key) ? 'required' : defaultOf(part),
    part.description ?? '',
  ]);
  const inner = keys.flatMap(({ key, part }) => describeSection(path ? `${path}.${key}` : key, part));
  if (rows.length === 0 || !path) return inner;
  return [`### ${code(path)}\n\n${table(['Key', 'Default', 'Meaning'], rows)}`, ...inner];
}

const configKeys = () => describeSection('', jsonSchema()).join('\n\n');

interface Operation {
  summary: string;
  parameters?: { name: string; in: string; required?: boolean }[];
}

const NETWORK_PATH = '/api/v1/networks/{network}/';
/** The page describes each of these sets once, by hand. */
const PAGING = ['limit', 'cursor', 'format'];
const FILTERS = ['date', 'from', 'to', 'agency', 'line', 'direction', 'station', 'hour', 'dayKind'];

function describeParameters({ parameters = [] }: Operation): string {
  const query = parameters.filter((parameter) => parameter.in === 'query');
  const hasAll = (names: string[]) => names.every((wanted) => query.some(({ name }) => name === wanted));
  const implied = [PAGING, FILTERS].filter(hasAll).flat();
  const own = query.filter(({ name }) => !implied.includes(name));
  const names = own.map(({ name, required }) => (required ? `**${code(name)}**` : code(name)));
  return [...names, ...(hasAll(FILTERS) ? ['filters'] : [])].join(', ');
}

async function apiPaths(): Promise<string> {
  const { paths = {} } = await openApiDocument();
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.values<Operation>(methods).map((operation) => ({ path, operation })),
  );
  const rows = operations
    .toSorted((a, b) => Number(a.path.startsWith(NETWORK_PATH)) - Number(b.path.startsWith(NETWORK_PATH)))
    .map(({ path, operation }) => [
      code(path.replace(NETWORK_PATH, '')),
      operation.summary,
      describeParameters(operation),
    ]);
  return table(['Path', 'Gives', 'Parameters'], rows);
}

export const GENERATED: Record<string, () => string | Promise<string>> = {
  'docs/reference/command-line.md': commands,
  'docs/reference/configuration.md': configKeys,
  'docs/reference/api.md': apiPaths,
};

const GENERATED_PART = /(?<=<!-- npm run docs -->\n).*(?=\n<!-- end -->)/s;

/** What the page should hold, formatted as `npm run lint` wants it. */
export async function upToDate(path: string): Promise<string> {
  const [page, part] = [readPage(path), await GENERATED[path]?.()];
  if (!part || !GENERATED_PART.test(page)) throw new Error(`${path} has no generated part.`);
  return execFileSync(join(ROOT, 'node_modules/.bin/biome'), ['format', `--stdin-file-path=${path}`], {
    cwd: ROOT,
    input: page.replace(GENERATED_PART, () => `\n${part}\n`),
    encoding: 'utf8',
  });
}
