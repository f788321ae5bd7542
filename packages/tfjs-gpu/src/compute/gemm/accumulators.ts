import { SUBGROUP_MATRIX_SIZE, SUBGROUP_SIZE } from '../../device/adapter';
import { type Shader, unroll } from '../../program/shader';
import type { Tile } from './problem';
import type { StagedTile } from './staging';

/** The WGSL that multiplies staged tiles and holds their sums. */
export interface Accumulator extends Pick<Shader, 'directives' | 'builtins'> {
  /** The minimum length of `tiles`. */
  scratchLength: number;
  setup: string;
  /** Statements that add the product of the staged tiles. */
  accumulate: string;
  /** Statements that pass all sums to `storeResult`. */
  store: string;
}

function unrollGrid(
  rowCount: number,
  columnCount: number,
  generate: (row: number, column: number) => string,
): string {
  return unroll(rowCount, (row) => unroll(columnCount, (column) => generate(row, column)));
}

/**
 * Each thread sums a block of the tile in registers. The block consists of groups of four rows or columns, which are
 * spread over the tile so that adjacent threads read adjacent vectors.
 */
export function createRegisterAccumulator(tile: Tile, left: StagedTile, right: StagedTile): Accumulator {
  const { blockRowCount, blockColumnCount } = tile;
  const [threadRowCount, threadColumnCount] = [
    tile.rowCount / blockRowCount,
    tile.columnCount / blockColumnCount,
  ];
  const columnGroupCount = blockColumnCount / 4;
  const sides = {
    left: { staged: left, groupCount: blockRowCount / 4, thread: 'threadRow', threadCount: threadRowCount },
    right: {
      staged: right,
      groupCount: columnGroupCount,
      thread: 'threadColumn',
      threadCount: threadColumnCount,
    },
  };
  // Loads, for each group, a 4 x 4 block whose columns are four consecutive inner indices.
  const loadBlocks = (name: keyof typeof sides, step: number) => {
    const { staged, groupCount, thread, threadCount } = sides[name];
    const { offset, rowStride, isInnerContiguous } = staged;
    return unroll(groupCount, (group) => {
      const position = `(${thread} + ${group * threadCount})`;
      const loadVector = (index: number) => {
        const row = isInnerContiguous
          ? `(${position} + ${index * groupCount * threadCount})`
          : 4 * step + index;
        return `tiles[${offset} + ${row} * ${rowStride} + ${isInnerContiguous ? step : position}]`;
      };
      const vectors = unroll(4, loadVector, ', ');
      return `let ${name}Block${group} = ${isInnerContiguous ? 'transpose' : ''}(mat4x4f(${vectors}));`;
    });
  };
  const multiplyAdd = (inner: number) =>
    unrollGrid(blockRowCount, columnGroupCount, (row, group) => {
      const leftValue = `leftBlock${row >> 2}[${inner}][${row & 3}]`;
      return `sum${row}_${group} = fma(vec4f(${leftValue}), rightBlock${group}[${inner}], sum${row}_${group});`;
    });
  const storeRow = (row: number) => {
    const storeGroup = (group: number) =>
      `storeResult(resultRow, rightStart + 4 * (threadColumn + ${group * threadColumnCount}), split, sum${row}_${group});`;
    return `{
      let row = leftStart + 4 * (threadRow + ${(row >> 2) * threadRowCount}) + ${row & 3};
      let resultRow = locateResultRow(row, batch);
      ${unroll(columnGroupCount, storeGroup)}
    }`;
  };
  return {
    scratchLength: 0,
    setup: `
      let threadRow = divide(localIndex, ${threadColumnCount});
      let threadColumn = modulo(localIndex, ${threadColumnCount});
      ${unrollGrid(blockRowCount, columnGroupCount, (row, group) => `var sum${row}_${group} = vec4f();`)}`,
    accumulate: unroll(
      tile.innerCount / 4,
      (step) => `{ ${loadBlocks('left', step)} ${loadBlocks('right', step)} ${unroll(4, multiplyAdd)} }`,
    ),
    store: unroll(blockRowCount, storeRow),
  };
}

/** Each subgroup sums a block of the tile in subgroup matrices, from float16 factors into float32. */
export function createSubgroupMatrixAccumulator(
  tile: Tile,
  left: StagedTile,
  right: StagedTile,
): Accumulator {
  const size = SUBGROUP_MATRIX_SIZE;
  const { blockRowCount, blockColumnCount } = tile;
  const [matrixRowCount, matrixColumnCount] = [blockRowCount / size, blockColumnCount / size];
  const subgroupColumnCount = tile.columnCount / blockColumnCount;
  const subgroupCount = (tile.rowCount / blockRowCount) * subgroupColumnCount;
  const loadMatrix = (name: 'left' | 'right', index: number, step: number) => {
    const { offset, rowStride, isInnerContiguous } = name === 'left' ? left : right;
    const outer = `(${name === 'left' ? 'blockRow' : 'blockColumn'} + ${index * size})`;
    const start = isInnerContiguous
      ? `${outer} * ${rowStride} + ${(step * size) / 8}`
      : `(${outer} >> 3) + ${step * size * rowStride}`;
    const order = isInnerContiguous === (name === 'left') ? 'row_major' : 'col_major';
    const type = `subgroup_matrix_${name}<f16, ${size}, ${size}>`;
    const location = `u32(${offset} + ${start}), ${rowStride}u`;
    return `let ${name}Matrix${index} = subgroupMatrixLoad<${type}, ${order}>(&tiles, ${location});`;
  };
  const declareSum = (row: number, column: number) =>
    `var sum${row}_${column} = subgroup_matrix_result<f32, ${size}, ${size}>();`;
  const multiplyAdd = (row: number, column: number) => {
    const sum = `sum${row}_${column}`;
    return `${sum} = subgroupMatrixMultiplyAccumulate(leftMatrix${row}, rightMatrix${column}, ${sum});`;
  };
  // The layout of a subgroup matrix is opaque, so the sums reach the epilogue through workgroup memory.
  const vectorsPerRow = blockColumnCount / 4;
  const scratchStride = vectorsPerRow + 1;
  const storeMatrix = (row: number, column: number) => {
    const start = `u32(scratchStart + ${(column * size) / 4})`;
    return `subgroupMatrixStore<row_major>(&tiles, ${start}, sum${row}_${column}, ${scratchStride}u);`;
  };
  const storeMatrixRow = (row: number) => `
    ${unroll(matrixColumnCount, (column) => storeMatrix(row, column))}
    workgroupBarrier();
    for (var index = i32(laneIndex); index < ${size * vectorsPerRow}; index += ${SUBGROUP_SIZE}) {
      let row = divide(index, ${vectorsPerRow});
      let vector = modulo(index, ${vectorsPerRow});
      let value = bitcast<vec4f>(tiles[scratchStart + row * ${scratchStride} + vector]);
      let resultRow = locateResultRow(leftStart + blockRow + ${row * size} + row, batch);
      storeResult(resultRow, rightStart + blockColumn + 4 * vector, split, value);
    }
    workgroupBarrier();`;
  return {
    directives: `enable f16; enable subgroups; enable chromium_experimental_subgroup_matrix;
      diagnostic(off, chromium.subgroup_matrix_uniformity);`,
    builtins: '@builtin(subgroup_id) subgroupIndex: u32, @builtin(subgroup_invocation_id) laneIndex: u32',
    scratchLength: subgroupCount * size * scratchStride,
    setup: `
      let blockRow = divide(i32(subgroupIndex), ${subgroupColumnCount}) * ${blockRowCount};
      let blockColumn = modulo(i32(subgroupIndex), ${subgroupColumnCount}) * ${blockColumnCount};
      let scratchStart = i32(subgroupIndex) * ${size * scratchStride};
      ${unrollGrid(matrixRowCount, matrixColumnCount, declareSum)}`,
    accumulate: unroll(
      tile.innerCount / size,
      (step) => `{
        ${unroll(matrixRowCount, (row) => loadMatrix('left', row, step))}
        ${unroll(matrixColumnCount, (column) => loadMatrix('right', column, step))}
        ${unrollGrid(matrixRowCount, matrixColumnCount, multiplyAdd)}
      }`,
    ),
    store: `workgroupBarrier(); ${unroll(matrixRowCount, storeMatrixRow)}`,
  };
}
