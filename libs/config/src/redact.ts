import type { Config, Source } from './config.ts';
import { readingsOf } from './readings.ts';
import { secretsOfConfig, secretsOfSources } from './secrets.ts';
import { MASK } from './url-keys.ts';

/** One or two characters guard nothing, and stand in every text. */
const MIN_SECRET_LENGTH = 3;
const SHORT_WORD = /^([a-z]{1,7}|\d{1,7})$/;
/** Hiding one of these in every sentence would garble those, and give the word away. */
const COMMON_WORD =
  /^(admin|root|user|guest|test|demo|default|public|password|secret|feed|redis|postgres|linepulse|\d{1,4})$/;
/** Where a word stands as a credential: in a URL's login, or after `=` or a name such as `password`. */
const CREDENTIAL = /(?<=(?:=|bearer|key|token|password|secret)["':= ]{0,4})\w+|(?<=\/\/)\w+(?=:\S*@)|\w{1,9}(?=@)/g;
const QUERY_PARAMETER = /[?&]([^\s?&=]+)=([\w%+-]+(?:[.,/][\w%+-]+)*)/g;

type Span = [start: number, end: number];

// Only ASCII, because other letters can change their length.
const lowerCase = (text: string) => text.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());

function* spansOfSecrets(text: string, secrets: string[]): Generator<Span> {
  for (const secret of secrets) {
    for (let start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + secret.length)) {
      const end = start + secret.length;
      // A short word is a secret only on its own: the password `art` leaves `start` alone.
      const isInsideWord = SHORT_WORD.test(secret) && /[a-z\d]/.test(text.charAt(start - 1) + text.charAt(end));
      if (!isInsideWord) yield [start, end];
    }
  }
}

function* spansOfParameters(text: string, names: Set<string>): Generator<Span> {
  for (const { 0: parameter, 1: name = '', 2: value = '', index } of text.matchAll(QUERY_PARAMETER)) {
    if (names.has(name)) yield [index + parameter.length - value.length, index + parameter.length];
  }
}

function* spansOfCredentials(text: string, words: Set<string>): Generator<Span> {
  if (words.size === 0) return;
  for (const { 0: word, index } of text.matchAll(CREDENTIAL)) if (words.has(word)) yield [index, index + word.length];
}

function masked(text: string, spans: Span[]): string {
  let result = '';
  let next = 0;
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (start >= next) result += text.slice(next, start) + MASK;
    next = Math.max(next, end);
  }
  return result + text.slice(next);
}

/** Gives a function that removes from any text the secrets of a config, or of a few sources. */
export function redactorFor(subject: Config | readonly Source[]): (text: string) => string {
  const { keys, others, parameters } = 'networks' in subject ? secretsOfConfig(subject) : secretsOfSources(subject);
  const distinct = (all: string[]) =>
    [...new Set(all.map(lowerCase))].filter(({ length }) => length >= MIN_SECRET_LENGTH);
  const common = new Set(distinct(others).filter((secret) => COMMON_WORD.test(secret)));
  const secrets = distinct([...keys, ...others.filter((secret) => !common.has(lowerCase(secret)))]);
  const names = new Set(parameters.map(lowerCase));
  if (secrets.length + common.size + names.size === 0) return (text) => text;

  return (text) => {
    const spans = readingsOf(text).flatMap((reading) => {
      const lower = lowerCase(reading.text);
      const found = [
        ...spansOfSecrets(lower, secrets),
        ...spansOfCredentials(lower, common),
        ...spansOfParameters(lower, names),
      ];
      return found.map(([start, end]): Span => [reading.origin(start), reading.origin(end)]);
    });
    return masked(text, spans);
  };
}
