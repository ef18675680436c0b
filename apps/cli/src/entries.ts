/** This file and the bundle that holds it lie equally deep, so the path is right from both. */
export const IMPORT_HISTORY_ENTRY = new URL('../../../dist/apps/cli/import-history.js', import.meta.url);
export const SIMULATED_PAST_ENTRY = new URL('../../../dist/apps/cli/simulated-past.js', import.meta.url);
