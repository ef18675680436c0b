import { Readable } from 'node:stream';
import { csvOf } from '@linepulse/pipeline';
import { z } from 'zod';
import { API_ROOT, type Api } from '../api.ts';
import { wholeNumber } from './fields.ts';
import { cursorOf, type Key, keyOfCursor, type Rows, rowsAfter } from './paging.ts';
import {
  type Asked,
  type AskedOfNetwork,
  askedBy,
  NETWORK_PATH,
  networkAsked,
  type RouteSpec,
  type Shape,
  schemaOf,
  withNetworkParam,
} from './route.ts';

const DEFAULT_LIMIT = 5_000;
const MAX_LIMIT = 50_000;
const STREAM_AFTER_MS = 300;

const PAGING = {
  limit: wholeNumber(1, MAX_LIMIT)
    .optional()
    .describe(`The most rows to give: ${DEFAULT_LIMIT} by default, all as CSV.`),
  cursor: z.string().optional().describe('The `next` of the page before.'),
  format: z.enum(['json', 'csv']).default('json'),
};

interface ListSpec<Row extends z.ZodObject, Query extends Shape, Params extends Shape, Question>
  extends RouteSpec<Query, Params> {
  /** Its fields are also the CSV's columns. */
  row: Row;
  /** For a list whose columns depend on the question. */
  columns?(asked: Question): string[];
  keyOf(row: z.output<Row>): Key;
  /** Rows up to `after` are dropped for it; a long list should use the key to skip the work of making them. */
  rows(asked: Question & { after: Key | null }): Rows<z.output<Row>> | Promise<Rows<z.output<Row>>>;
}

/** Adds `GET /api/v1/networks/{network}/<path>` as a list, with paging and CSV. */
export function listRoute<Row extends z.ZodObject, Query extends Shape, Params extends Shape>(
  api: Api,
  path: string,
  spec: ListSpec<Row, Query, Params, AskedOfNetwork<Query, Params>>,
): void {
  api.app.get(`${NETWORK_PATH}/${path}`, { schema: listSchema(withNetworkParam(spec)) }, async (request, reply) => {
    const network = networkAsked(api, request);
    const asked = { ...askedBy<Query, Params>(reply), network };
    return answerList(spec, asked, `${network.id}-${path.split('/').at(-1)}`);
  });
}

/** Adds `GET /api/v1/<path>` as a list. */
export function rootListRoute<Row extends z.ZodObject>(
  { app }: Api,
  path: string,
  spec: ListSpec<Row, Shape, Shape, Asked<Shape, Shape>>,
): void {
  app.get(`${API_ROOT}/${path}`, { schema: listSchema(spec) }, (_, reply) => answerList(spec, askedBy(reply), path));
}

const listSchema = (spec: RouteSpec<Shape, Shape> & { row: z.ZodObject }) =>
  schemaOf(
    { ...spec, query: { ...spec.query, ...PAGING } },
    { 'application/json': z.object({ data: z.array(spec.row), next: z.string().nullable() }), 'text/csv': z.string() },
  );

async function answerList<Row extends z.ZodObject, Question extends Pick<Asked<Shape, Shape>, 'reply'>>(
  spec: ListSpec<Row, Shape, Shape, Question>,
  asked: Question,
  fileName: string,
) {
  const { reply } = asked;
  const { cursor, limit, format } = askedBy<typeof PAGING, Shape>(reply).query;
  const after = cursor ? keyOfCursor(cursor) : null;
  const rows = await spec.rows({ ...asked, after });
  if (format === 'csv') {
    const text = csvOf(
      spec.columns?.(asked) ?? Object.keys(spec.row.shape),
      rowsAfter(rows, spec.keyOf, after, limit ?? Infinity),
    );
    reply.type('text/csv; charset=utf-8').header('content-disposition', `attachment; filename="${fileName}.csv"`);
    return reply.send(Readable.from(text, { objectMode: false }));
  }
  const pageSize = limit ?? DEFAULT_LIMIT;
  // One row more than is given shows whether there is a next page.
  const text = jsonOf(rowsAfter(rows, spec.keyOf, after, pageSize + 1), pageSize, spec.keyOf);
  return reply.type('application/json; charset=utf-8').send(await wholeOrStream(text));
}

/** The first piece has rows in it, unless there are none. */
async function* jsonOf<Row>(batches: AsyncIterable<Row[]>, pageSize: number, keyOf: (row: Row) => Key) {
  let [count, last] = [0, undefined as Row | undefined];
  for await (const batch of batches) {
    const given = batch.slice(0, Math.max(0, pageSize - count));
    if (given.length > 0) yield (count === 0 ? '{"data":[' : ',') + JSON.stringify(given).slice(1, -1);
    count += batch.length;
    last = given.at(-1) ?? last;
  }
  const next = last && count > pageSize ? cursorOf(keyOf(last)) : null;
  return `${count === 0 ? '{"data":[' : ''}],"next":${JSON.stringify(next)}}`;
}

/** A page that is slow to fill goes out as it is made. A quick one goes whole, so that an error still has its status. */
async function wholeOrStream(pieces: AsyncGenerator<string, string>): Promise<string | Readable> {
  const deadline = performance.now() + STREAM_AFTER_MS;
  let begun = '';
  do {
    const { value, done } = await pieces.next();
    begun += value;
    if (done) return begun;
  } while (performance.now() < deadline);
  async function* all() {
    yield begun;
    yield yield* pieces;
  }
  return Readable.from(all(), { objectMode: false });
}
