// `npm run docs`: brings the reference for the commands, the config and the API in line with the code.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './pages.ts';
import { GENERATED, upToDate } from './reference.ts';

for (const path of Object.keys(GENERATED)) writeFileSync(join(ROOT, path), await upToDate(path));
