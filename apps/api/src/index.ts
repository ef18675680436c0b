/**
 * The HTTP side: REST, the change stream, metrics, Bull Board and the web app. It keeps nothing that Redis and the
 * database do not have, so any replica gives the same answers.
 */

export { openApiDocument } from './reference/document.ts';
export { startApi } from './start.ts';
