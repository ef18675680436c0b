import { type Shapes, UNITS_PER_DEGREE } from '../content.ts';
import type { TableReader } from '../files/table-reader.ts';
import type { Numbering } from '../numbering.ts';
import { ListPacker } from '../packed.ts';
import { SequencedRows } from './sequenced-rows.ts';
import { positionOf } from './stops.ts';

/** Keeps only the shapes in `shapeIds`, which are those that some trip follows. */
export async function readShapes(reader: TableReader, shapeIds: Numbering): Promise<Shapes> {
  const points = new SequencedRows<[sequence: number, lon: number, lat: number]>(shapeIds.size, 3);
  const rowCount = await reader.read(
    'shapes',
    ['shape_id', 'shape_pt_lat', 'shape_pt_lon', 'shape_pt_sequence'],
    (row) => {
      const shape = shapeIds.indexOf(row.id('shape_id'));
      if (shape === undefined) return;
      const sequence = row.integer('shape_pt_sequence');
      const position = positionOf(row, 'shape_pt_lat', 'shape_pt_lon');
      if (sequence === null) return row.skip('unreadable', 'shape_pt_sequence');
      if (!position) return row.skip('unreadable', 'shape_pt_lat');
      points.add(shape, [
        sequence,
        Math.round(position.lon * UNITS_PER_DEGREE),
        Math.round(position.lat * UNITS_PER_DEGREE),
      ]);
    },
  );

  const ids = shapeIds.list();
  const paths = new ListPacker(2);
  const pathOfShape = Int32Array.from(ids, (id, shape) => {
    const onRepeat = () => reader.findings.skippedRow('shapes.txt', 'shape_pt_sequence', 'repeated', id);
    const path: number[] = [];
    for (const [, lon, lat] of points.inOrder(shape, onRepeat)) path.push(lon, lat);
    if (path.length === 0 && rowCount > 0)
      reader.findings.add('unknown-shapes', 'shapes.txt lacks shapes that trips name.', id);
    return paths.add(path);
  });
  return { ids, paths: paths.finish(), pathOfShape };
}
