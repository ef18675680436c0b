import type { EntityType } from '@linepulse/model';
import { type Box, isInBox } from '../http/fields.ts';
import type { Scope } from './items.ts';

export interface Filter {
  entity?: readonly EntityType[];
  line?: ReadonlySet<string>;
  /** Narrows vehicles only, as nothing else has a position. */
  bbox?: Box;
}

export function passes({ entity, line, bbox }: Filter, scope: Scope): boolean {
  if (entity && !entity.includes(scope.entity)) return false;
  if (bbox && scope.entity === 'vehicle' && !isInBox(bbox, scope)) return false;
  return !line || scope.lines === 'any' || scope.lines.some((id) => line.has(id));
}
