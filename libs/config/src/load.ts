import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError, messageOf } from '@linepulse/base';
import type { Config, Environment, NetworkConfig } from './config.ts';
import { shapeOf } from './keys.ts';
import { configError, problemsOf } from './mistakes.ts';
import { Outline } from './outline.ts';
import { fileSchema, jsonSchema, settingsSchema, type WrittenNetwork } from './schema.ts';
import { serviceSecrets } from './secrets.ts';
import { resolveSettings } from './settings.ts';
import { resolveFeed, resolvePath, resolveTimetable } from './sources.ts';
import { parseYaml } from './syntax.ts';

const MAX_FILE_BYTES = 1_000_000;

export function loadConfig(path: string, env: Environment): Config {
  const { text, revisionMs } = readText(path);
  const outline = new Outline(path, parseYaml(path, text), shapeOf(jsonSchema()), env);
  const { data: file, error } = fileSchema.safeParse(outline.data);
  for (const { path: key, problem } of problemsOf(error?.issues ?? [])) outline.report(key, problem);
  if (!file || outline.mistakes.length > 0) throw configError(path, outline.mistakes);

  const networks = outline.inOrder(['networks'], file.networks);
  return {
    networks: networks.map(([id, network]) => resolveNetwork(id, network, dirname(path), outline)),
    ...resolveSettings(file, env),
    revisionMs,
    secrets: [...outline.secrets, ...serviceSecrets(env)],
  };
}

/** The defaults, around networks that come from options or from code. */
export function configFor(networks: NetworkConfig[], env: Environment): Config {
  const settings = resolveSettings(settingsSchema.parse({}), env);
  return { networks, ...settings, revisionMs: Date.now(), secrets: serviceSecrets(env) };
}

function resolveNetwork(id: string, network: WrittenNetwork, folder: string, outline: Outline): NetworkConfig {
  return {
    id,
    name: network.name ?? null,
    origin: network.origin ?? 'live',
    credit: network.credit ?? null,
    timeZone: network.timeZone ?? null,
    holidays: network.holidays ?? [],
    gtfs: network.gtfs ? resolveTimetable(folder, network.gtfs) : null,
    areas: network.areas ? resolvePath(folder, network.areas) : null,
    feeds: outline.inOrder(['networks', id, 'feeds'], network.feeds).map((entry) => resolveFeed(...entry)),
  };
}

function readText(path: string): { text: string; revisionMs: number } {
  const refuse = (problem: string, advice: string) => new InputError('bad-config', `${path} ${problem}.`, advice);
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw refuse('does not exist', 'Check the path, or write a config with `linepulse init URL`.');
    if (!stats.isFile()) throw refuse('is not a file', 'Give the path of the YAML file itself.');
    if (stats.size > MAX_FILE_BYTES) throw refuse('is larger than 1 MB', 'Check that it is the config file.');
    const bytes = readFileSync(path);
    if (!isUtf8(bytes) || bytes.includes(0)) throw refuse('is not UTF-8 text', 'Save it with the UTF-8 encoding.');
    return { text: new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n'), revisionMs: Math.floor(stats.mtimeMs) };
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw refuse(`cannot be read (${messageOf(error)})`, 'Check the path and its permissions.');
  }
}
