import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { at, messageOf } from '@linepulse/base';
import { commandsOf, queriesOf, type Sample } from './answers/questions.ts';
import { comeToRest, startCity } from './answers/running-city.ts';
import { NETWORK } from './answers/simulated-days.ts';
import { cpuOf, totalOf } from './harness/processes.ts';
import type { Benchmark, Figure } from './harness/report.ts';
import { startInstalled } from './harness/up.ts';

const TARGET_SECONDS = 1;
const ZOOM = 11;
const LAYERS = ['routes', 'stops', 'areas'];
/** More than a header or an opening bracket. */
const LEAST_BYTES = 1_000;
const TWO_LINES = /\n.*\n/s;
const GIVE_UP_MS = 60_000;

async function sampleOf(root: string): Promise<Sample> {
  const list = async <Row>(path: string) => ((await (await fetch(`${root}/${path}`)).json()) as { data: Row[] }).data;
  const vehicles = await list<{ id: string; line: string; tripKey: string | null; lat: number; lon: number }>(
    'vehicles',
  );
  const { id, line, tripKey, lat, lon } = at(
    vehicles.filter(({ tripKey }) => tripKey !== null),
    0,
  );
  const near = `${lat},${lon}`;
  const stop = at(await list<{ id: string; station: string | null }>(`stops?near=${near}&radius=2000`), 0);
  const tile = (share: number) => String(Math.floor(2 ** ZOOM * share));
  const [x, y] = [tile(0.5 + lon / 360), tile(0.5 - Math.asinh(Math.tan((lat * Math.PI) / 180)) / 2 / Math.PI)];
  return { id, line, key: tripKey ?? '', near, stop: stop.id, station: stop.station ?? stop.id, z: String(ZOOM), x, y };
}

/** Every path of the OpenAPI document, with each of its questions. */
async function pathsOf(origin: string, sample: Sample): Promise<string[]> {
  const document = await (await fetch(`${origin}/api/v1/openapi.json`)).json();
  const { paths } = document as { paths: Record<string, { get: { operationId: string } }> };
  const [queries, values] = [queriesOf(sample), { ...sample, network: NETWORK }];
  return Object.entries(paths).flatMap(([template, { get }]) =>
    (template.includes('{layer}') ? LAYERS : ['']).flatMap((layer) => {
      const path = template.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(Reflect.get(values, name) ?? layer));
      return (queries[get.operationId] ?? ['']).map((query) => (query ? `${path}?${query}` : path));
    }),
  );
}

/** Until the answer has ended, or its first rows have come. */
async function ask(url: string): Promise<void> {
  const request = get(url, { signal: AbortSignal.timeout(GIVE_UP_MS) });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  let text = '';
  for await (const chunk of response) {
    text += chunk;
    if (text.length > LEAST_BYTES && !response.headers['content-length']) break;
  }
  // The feeds stand still, which a health check may notice.
  if (response.statusCode !== 200 && !url.includes('health')) throw new Error(`${url}: ${text}`);
}

/** The same for a command. It is stopped once it has printed its first rows. */
async function run(args: string[]): Promise<void> {
  const command = startInstalled(args);
  const timer = setTimeout(() => command.signal('SIGKILL'), GIVE_UP_MS);
  await command.prints(TWO_LINES).catch(() => {});
  const hasRows = TWO_LINES.test(command.output.stdout);
  if (hasRows) command.signal('SIGKILL');
  const { code, stderr } = await command.ended;
  clearTimeout(timer);
  if (!hasRows && code !== 0) throw new Error(code === null ? 'It gave nothing in time' : stderr);
}

async function timed(what: string, work: () => Promise<void>): Promise<Figure> {
  let value = Number.POSITIVE_INFINITY;
  const cpu = await cpuOf(async () => {
    const startMs = performance.now();
    try {
      await work();
      value = (performance.now() - startMs) / 1000;
    } catch (error) {
      console.error(`${what}: ${messageOf(error)}`);
    }
  });
  const figure = { what: `  ${what}`, value, unit: 's' };
  // The whole takes minutes.
  console.error(`${value.toFixed(2)} s  ${what}`);
  return value < TARGET_SECONDS || totalOf(cpu) === 0 ? figure : { ...figure, cpu };
}

/** Each one that is too slow is a row of the table. */
function withTargets(kind: string, figures: Figure[]): Figure[] {
  const target = { below: TARGET_SECONDS };
  const quick = figures.filter(({ value }) => value < TARGET_SECONDS);
  const what = `${kind} at 300 lines and 30 days: the slowest of ${quick.length} in ${figures.length}`;
  const slowest =
    quick.length > 0 ? [{ what, value: Math.max(...quick.map(({ value }) => value)), unit: 's', target }] : [];
  return [...slowest, ...figures.map((figure) => (quick.includes(figure) ? figure : { ...figure, target }))];
}

/** Each is asked once, so with nothing cached that upkeep does not keep ready. Commands run beside `up`. */
const answers: Benchmark = async (defer, { only }) => {
  const { up, ...files } = await startCity(defer);
  const root = `/api/v1/networks/${NETWORK}`;
  const first = await timed('the first question of a day, which makes its file', () =>
    ask(`${up.origin}${root}/punctuality`),
  );
  await comeToRest();
  const sample = await sampleOf(up.origin + root);
  const [paths, commands] = [[first], [] as Figure[]];
  const isWanted = (name: string) => new RegExp(only).test(name);
  for (const path of await pathsOf(up.origin, sample)) {
    const name = path.replace(`${root}/`, '').replace(/from=[\d-]+&to=[\d-]+$/, '(30 days)');
    if (isWanted(name)) paths.push(await timed(name, () => ask(up.origin + path)));
  }
  for (const args of commandsOf(sample, files)) {
    const name = `linepulse ${args.join(' ')}`
      .replace(/--from \S+ --to \S+/, '(30 days)')
      .replace(/( --\S+)? \/\S+/g, '');
    // A command's own process has ended before its CPU time can be read.
    if (isWanted(name)) commands.push({ ...(await timed(name, () => run(args))), cpu: undefined });
  }
  return [...withTargets('API paths', paths), ...withTargets('Commands', commands)];
};

export default answers;
