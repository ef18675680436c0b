export { type Child, startChild } from './child.ts';
