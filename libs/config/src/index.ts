/**
 * Turns a YAML file, a preset or command-line options into one checked `Config`, or throws an `InputError` that lists
 * every mistake and repeats no value. Also knows which parts of a config are secret, and removes them from text.
 */
export * from './config.ts';
export { configFor, loadConfig } from './load.ts';
export { networkFromOptions } from './options.ts';
export { loadPreset, presetNames, presetText } from './presets.ts';
export { redactorFor } from './redact.ts';
export { isId, jsonSchema } from './schema.ts';
export { starterConfig } from './starter.ts';
export { addressWithoutKeys, displayAddress, rewriteUrl } from './url-keys.ts';
