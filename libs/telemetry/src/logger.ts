import { InputError } from '@linepulse/base';
import { pino } from 'pino';
import pretty from 'pino-pretty';
import { currentTraceId } from './spans.ts';

export type Logger = pino.Logger;

export interface LoggerOptions {
  /** Takes every secret out of a line before it is written. */
  redact?: (text: string) => string;
  level?: string;
  destination?: NodeJS.WritableStream & { isTTY?: boolean };
}

/** Logs go to standard error: as sentences on a terminal, else as one JSON object a line. */
export function createLogger(options: LoggerOptions = {}): Logger {
  const { redact = (text) => text, level = 'info', destination = process.stderr } = options;
  const readable = () => pretty({ destination, sync: true, singleLine: true, translateTime: 'SYS:HH:MM:ss' });
  return pino(
    {
      level: levelOfEnv() ?? level,
      base: null,
      mixin: () => ({ traceId: currentTraceId() ?? undefined }),
      hooks: { streamWrite: destination.isTTY ? (line) => withoutControls(redact(line)) : redact },
    },
    destination.isTTY ? readable() : destination,
  );
}

function levelOfEnv(): string | undefined {
  // Other programs share this variable, and many spell the level out.
  const level = process.env.LOG_LEVEL?.trim().toLowerCase().replace('warning', 'warn');
  if (!level) return undefined;
  if (level === 'silent' || Object.hasOwn(pino.levels.values, level)) return level;
  throw new InputError('bad-log-level', `LOG_LEVEL is "${level}".`, 'Set it to debug, info, warn or error.');
}

// Text from a feed must not steer the terminal once the JSON escapes are undone.
const withoutControls = (jsonLine: string): string =>
  jsonLine.replace(/\\\\|\\u00[01][0-9a-f]|\\[rb]|[\u007f-\u009f]/g, (found) => (found === '\\\\' ? found : ' '));
