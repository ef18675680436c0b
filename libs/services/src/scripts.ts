import { fileURLToPath } from 'node:url';

export const DATABASE_SCRIPT = fileURLToPath(new URL('../../../dist/apps/cli/database.js', import.meta.url));
