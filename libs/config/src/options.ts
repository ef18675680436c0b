import { InputError } from '@linepulse/base';
import { type NetworkConfig, networkWith } from './config.ts';
import { feedsById } from './feed-ids.ts';
import { checked } from './mistakes.ts';
import { resolveFeed, resolveTimetable } from './sources.ts';
import * as values from './values.ts';

export const DEFAULT_NETWORK_ID = 'default';

export interface NetworkOptions {
  feeds: readonly string[];
  /** Each as `Name: value`. */
  headers: readonly string[];
  gtfs?: string | undefined;
}

/** Reads `--header 'Name: value'` options. Names come back in lower case. */
export function parseHeaders(lines: readonly string[]): Record<string, string> {
  const headers = new Map<string, string>();
  for (const line of lines) {
    const [typedName = '', value] = line.split(/:(.*)/s);
    const name = typedName.trim().toLowerCase();
    if (value === undefined || !values.HEADER_NAME.test(name)) {
      throw new InputError('usage', '--header needs a name and a value.', "Write --header 'Name: value'.");
    }
    if (value.trim() === '') {
      throw new InputError('usage', `--header ${name} has no value.`, 'If it is a shell variable, set it first.');
    }
    if (headers.has(name)) throw new InputError('usage', `--header ${name} is given twice.`, 'Give it once.');
    headers.set(name, checked(`--header ${name}`, values.headerValue, value));
  }
  return Object.fromEntries(headers);
}

/** The options as a config file would state them. */
export function writtenNetwork(options: NetworkOptions) {
  const headers = parseHeaders(options.headers);
  const urls = options.feeds.map((url, index) => checked(`The address of feed ${index + 1}`, values.feedUrl, url));
  const feeds = [...feedsById(urls)].map(([id, url]) => ({ id, url, headers: values.isHttpUrl(url) ? headers : {} }));
  if (options.gtfs === undefined) return { feeds, gtfs: null };

  // A key for the feeds is not for whoever else hosts the timetable.
  const location = checked('--gtfs', values.urlOrPath, options.gtfs);
  const origin = values.isHttpUrl(location) ? new URL(location).origin : null;
  const sharesOrigin = urls.some((url) => new URL(url).origin === origin);
  return { feeds, gtfs: { url: location, headers: sharesOrigin ? headers : {} } };
}

/** The one network of `up --feed URL… --header 'Name: value'… --gtfs ZIP`. */
export function networkFromOptions(options: NetworkOptions): NetworkConfig {
  const { feeds, gtfs } = writtenNetwork(options);
  return networkWith({
    id: DEFAULT_NETWORK_ID,
    gtfs: gtfs && resolveTimetable(process.cwd(), gtfs),
    feeds: feeds.map(({ id, ...feed }) => resolveFeed(id, feed)),
  });
}
