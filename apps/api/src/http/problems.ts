import { STATUS_CODES } from 'node:http';
import { InputError, sentenceOf } from '@linepulse/base';
import { type Runtime, redisRefusalIn, whyNotReady } from '@linepulse/pipeline';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';

const RETRY_AFTER_SECONDS = 5;
export const PROBLEM_TYPE = 'application/problem+json';

export const problemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    detail: z.string().describe('What is wrong, and what to do about it.'),
    code: z.string().describe('A stable name for programs.'),
  })
  .meta({ id: 'Problem', description: 'Problem details, as in RFC 9457.' });

/** Throw one to answer with it. An `InputError` is answered as a 400. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
  ) {
    super(detail);
  }
}

export const invalidRequest = (detail: string) => new Problem(400, 'invalid-request', detail);
export const notFound = (detail: string) => new Problem(404, 'not-found', detail);
export const unavailable = (services: string[]) =>
  new Problem(503, 'service-away', `No answer from ${services.join(' or ')}. Try again in a few seconds.`);

export function sendProblem(reply: FastifyReply, { status, code, message }: Problem): FastifyReply {
  if (status === 503) reply.header('retry-after', RETRY_AFTER_SECONDS);
  const problem = { type: 'about:blank', title: STATUS_CODES[status], status, detail: message, code };
  return reply.code(status).removeHeader('content-disposition').type(PROBLEM_TYPE).send(JSON.stringify(problem));
}

export const answerErrors =
  (runtime: Runtime) => async (error: FastifyError, request: FastifyRequest, reply: FastifyReply) => {
    const { status, code, message } = await problemOf(runtime, error, request);
    return sendProblem(reply, new Problem(status, code, runtime.redact(message)));
  };

async function problemOf(runtime: Runtime, error: FastifyError, request: FastifyRequest): Promise<Problem> {
  if (error instanceof Problem) return error;
  if (error instanceof InputError) return new Problem(400, error.code, sentenceOf(error));
  if (error.validation) {
    const mistakes = error.validation.map(({ instancePath, message }) => {
      const [, parameter] = instancePath.split('/');
      return parameter ? `${parameter}: ${message}` : message;
    });
    return invalidRequest(mistakes.map((mistake) => mistake?.replace(/\.?$/, '.')).join(' '));
  }
  if (error.statusCode && error.statusCode < 500) return new Problem(error.statusCode, 'refused', error.message);
  if (error.name === 'AbortError') return invalidRequest('The client did not wait for the answer.');
  // Drivers report a lost service in many ways, so ask the services themselves.
  const reason = await whyNotReady(runtime);
  if (reason) return new Problem(503, 'service-away', reason);
  // The connection has since moved to the new primary.
  if (redisRefusalIn(error)) return unavailable(['Redis']);
  runtime.log.error({ err: error }, `${request.method} ${request.routeOptions.url} failed`);
  return new Problem(500, 'internal-error', "Linepulse could not answer. The cause is in the server's log.");
}
