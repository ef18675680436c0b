import { relative, resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { DEFAULT_NETWORK_ID, type NetworkOptions, writtenNetwork } from './options.ts';
import { DEFAULT_TOPIC } from './schema.ts';
import { isSecretHeader } from './secrets.ts';
import { resolvePath } from './sources.ts';
import { rewriteUrl, type UrlPart } from './url-keys.ts';
import { isHttpUrl } from './values.ts';
import { substitute } from './variables.ts';

export interface Starter {
  text: string;
  /** The variables that the file needs, each with a description of the value that belongs in it. */
  variables: Map<string, string>;
}

const OPTIONAL_SETTINGS = `
# These are the defaults. Remove the # from a line to change it.
# pipeline: { shards: 4, window: 5m, heartbeat: 60s, evictAfterPolls: 30 }
# retention: { archive: 7d, positions: 24h, disk: 20GB }
# server: { host: 127.0.0.1, port: 8080 }
`;

const URL_PLACES: Record<UrlPart['place'], (name: string) => string> = {
  user: () => 'the user name in the URL',
  password: () => 'the password in the URL',
  path: () => 'the key in the path of the URL',
  query: (name) => (name ? `the ${name} parameter in the URL` : 'the key after the ? in the URL'),
};

// A JSON string is a YAML string too.
const quote = (text: string) => JSON.stringify(text);
const literal = (text: string) => text.replaceAll('${', () => '$${');
const indent = (lines: string[]) => lines.map((line) => `  ${line}`);

/** Gives each distinct key a variable, and leaves alone those that the user has named already. */
class KeyVariables {
  readonly descriptions = new Map<string, string>();
  private readonly names = new Map<string, string>();

  hide(secret: string, label: string, description: string): string {
    const { unset, isMalformed } = substitute(percentDecode(secret), {});
    if (unset.length > 0 && !isMalformed) {
      for (const name of unset) this.descriptions.set(name, this.descriptions.get(name) ?? `used in ${description}`);
      return percentDecode(secret);
    }
    const name = this.names.get(secret) ?? this.freeName(label);
    this.names.set(secret, name);
    this.descriptions.set(name, this.descriptions.get(name) ?? description);
    return `\${${name}}`;
  }

  private freeName(label: string): string {
    const base = `FEED_${(label || 'key').toUpperCase().replace(/\W+/g, '_')}`;
    let name = base;
    for (let copy = 2; this.descriptions.has(name); copy++) name = `${base}_${copy}`;
    return name;
  }
}

function requestLines(owner: string, url: string, headers: Record<string, string>, keys: KeyVariables): string[] {
  const address = rewriteUrl(new URL(url), ({ place, name, value, isKey }) => {
    if (!isKey && !percentDecode(value).includes('${')) return value;
    return keys.hide(value, place === 'path' ? 'key' : name, `${URL_PLACES[place](name)} of ${owner}`);
  });
  const headerLines = Object.entries(headers).map(([name, value]) => {
    const shown = isSecretHeader(name, value) ? keys.hide(value, name, `the ${name} header`) : literal(value);
    return `${quote(name)}: ${quote(shown)}`;
  });
  return [`url: ${quote(address)}`, ...(headerLines.length > 0 ? ['headers:', ...indent(headerLines)] : [])];
}

/** A commented config, to be saved in `folder`, that does what the options do and holds none of their keys. */
export function starterConfig(options: NetworkOptions, folder: string): Starter {
  const { feeds, gtfs } = writtenNetwork(options);
  const keys = new KeyVariables();

  const feedLines = feeds.flatMap(({ id, url, headers }) => {
    const hint = isHttpUrl(url)
      ? "# interval: 20s  # without it, the server's Cache-Control decides"
      : `# topics: [${quote(DEFAULT_TOPIC)}]`;
    return [`${id}:`, ...indent([...requestLines(`feed ${id}`, url, headers, keys), hint])];
  });

  function timetableLines(): string[] {
    if (!gtfs) return ['# gtfs: https://example.org/gtfs.zip  # the timetable gives names, routes and punctuality'];
    if (isHttpUrl(gtfs.url)) return ['gtfs:', ...indent(requestLines('the timetable', gtfs.url, gtfs.headers, keys))];
    return [`gtfs: ${quote(literal(relative(resolve(folder), resolvePath('.', gtfs.url)) || '.'))}`];
  }

  const network = [
    '# name: Harbour City',
    '# credit: Harbour Transit',
    ...timetableLines(),
    '# areas: districts.geojson  # without it, speeds are shown by hexagon',
    'feeds:',
    ...indent(feedLines),
  ];
  const lines = [
    '# Linepulse configuration. Paths are relative to this file.',
    ...(keys.descriptions.size > 0 ? ['# Keys come from these environment variables:'] : []),
    ...[...keys.descriptions].map(([name, description]) => `#   ${name}: ${description}`),
    'networks:',
    ...indent([`${DEFAULT_NETWORK_ID}:  # the id in URLs`, ...indent(network)]),
  ];
  return { text: `${lines.join('\n')}\n${OPTIONAL_SETTINGS}`, variables: keys.descriptions };
}
