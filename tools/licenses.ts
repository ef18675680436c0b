import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /.*node_modules\/(@[^/]+\/)?[^/]+/;

function noticeOf(folder: string): string {
  const read = (file: string) => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, licenses, license = licenses?.[0]?.type } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`## ${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
}

/** The version and the license of each library that a bundle was made from, as Markdown. */
export function licensesOf(root: string, inputs: string[]): string {
  const folders = new Set(inputs.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []));
  return `# Libraries in this bundle\n\n${[...folders]
    .sort()
    .map((folder) => noticeOf(join(root, folder)))
    .join('\n\n')}\n`;
}
