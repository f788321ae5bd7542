import { countElements } from '@mi/core';
import type { ProgramBuilder } from '../../program/builder';
import { type Operand, reshapeOperand } from '../../program/operand';
import { unroll } from '../../program/shader';
import { formatRelu } from '../activation';
import { emitReduction } from '../reduction';
import { createViewAccessor, mergeAccessors, toNamedViews, toView } from '../view';
import { createRegisterAccumulator, createSubgroupMatrixAccumulator } from './accumulators';
import type { Epilogue, GemmProblem } from './problem';
import { stageTile } from './staging';
import { chooseTiling, getThreadCount, MINIMAL_TILING, type Tiling } from './tiling';

/** Returns the epilogue as a WGSL expression of type `Value`, and the tensors that it reads as `[rows, columns]`. */
function describeEpilogue({ factor, bias, residual, relu }: Epilogue, product: string, columnCount: number) {
  const affine = `${product}${factor ? ' * factor' : ''}${bias ? ' + bias' : ''}${residual ? ' + residual' : ''}`;
  const residualRows =
    residual && reshapeOperand(residual, [countElements(residual.shape) / columnCount, columnCount]);
  return {
    expression: relu ? formatRelu(affine, 'Value()') : affine,
    inputs: { factor, bias, residual: residualRows },
  };
}

/** Generates `storeResult`, which applies the epilogue to four consecutive columns and writes them. */
function createResultWriter(
  destination: Operand,
  epilogue: Epilogue,
  columnCount: number,
  resultRowCount: number,
) {
  const laneCount = columnCount % 4 === 0 ? 4 : 1;
  const { expression, inputs } = describeEpilogue(epilogue, 'product', columnCount);
  const readers = toNamedViews(inputs, 2).map(([name, view]) =>
    createViewAccessor(name, view, laneCount, 'read'),
  );
  const writer = createViewAccessor(
    'result',
    { operand: destination, strides: [columnCount, 1], offset: 0 },
    laneCount,
    'write',
  );
  const { bindings, integers } = mergeAccessors([...readers, writer]);
  const storeLane = (lane: number) =>
    `storeValue(row, column + ${lane}, split, products${laneCount === 1 ? `[${lane}]` : ''});`;
  const declarations = `
    alias Value = ${writer.valueType};
    fn storeValue(row: i32, column: i32, split: i32, product: Value) {
      if (row < 0 || column >= args.columnCount) { return; }
      ${readers.map((reader) => `let ${reader.name} = ${reader.load(['row', 'column'])};`).join('\n')}
      ${writer.store(['(split * args.resultRowCount + row)', 'column'], expression)}
    }
    fn storeResult(row: i32, column: i32, split: i32, products: vec4f) { ${unroll(4 / laneCount, storeLane)} }`;
  return { bindings, integers: { ...integers, resultRowCount }, declarations };
}

function dispatchGemm(
  builder: ProgramBuilder,
  problem: GemmProblem,
  { tile, splitCount }: Tiling,
  destination: Operand,
): void {
  const { isHalf, batchCount, rowCount, columnCount, innerCount } = problem;
  const tileInnerCount = tile.innerCount;
  const threadCount = getThreadCount(tile, isHalf);
  const staging = { isHalf, innerCount: tileInnerCount, threadCount };
  const left = stageTile({
    ...staging,
    name: 'left',
    factor: problem.left,
    outerCount: tile.rowCount,
    offset: 0,
  });
  const right = stageTile({
    ...staging,
    name: 'right',
    factor: problem.right,
    outerCount: tile.columnCount,
    offset: left.length,
  });
  const accumulator = (isHalf ? createSubgroupMatrixAccumulator : createRegisterAccumulator)(
    tile,
    left,
    right,
  );
  const writer = createResultWriter(
    destination,
    problem.epilogue,
    columnCount,
    countElements(problem.resultShape) / columnCount,
  );
  const rowTileCount = Math.ceil(rowCount / tile.rowCount);
  const columnTileCount = Math.ceil(columnCount / tile.columnCount);
  const sizes = [batchCount, rowCount, columnCount, innerCount];
  const elementType = isHalf ? 'vec4u' : 'vec4f';
  builder.dispatch({
    label: `${problem.label} ${isHalf ? 'f16' : 'f32'} [${sizes}] tile ${tile.rowCount}x${tile.columnCount} splits ${splitCount}`,
    bindings: {
      leftData: { operand: problem.left.data, elementType, access: 'read' },
      rightData: { operand: problem.right.data, elementType, access: 'read' },
      ...writer.bindings,
    },
    integers: {
      ...problem.integers,
      ...writer.integers,
      batchCount,
      rowCount,
      columnCount,
      innerCount,
      rowTileCount,
      columnTileCount,
      splitCount,
    },
    constants: problem.constants,
    workgroupSize: threadCount,
    workgroupCount: splitCount * batchCount * rowTileCount * columnTileCount,
    directives: accumulator.directives,
    builtins: accumulator.builtins,
    declarations: `
      var<workgroup> tiles: array<${elementType}, ${Math.max(left.length + right.length, accumulator.scratchLength)}>;
      ${problem.declarations}
      ${left.declarations}
      ${right.declarations}
      fn locateResultRow(index: i32, batch: Batch) -> i32 {
        if (index >= args.rowCount) { return -1; }
        ${problem.locateResultRow}
      }
      ${writer.declarations}`,
    body: `
      let rightStart = modulo(workgroupIndex, args.columnTileCount) * ${tile.columnCount};
      let rowTileIndex = divide(workgroupIndex, args.columnTileCount);
      let leftStart = modulo(rowTileIndex, args.rowTileCount) * ${tile.rowCount};
      let matrixIndex = divide(rowTileIndex, args.rowTileCount);
      let batch = describeBatch(modulo(matrixIndex, args.batchCount));
      let split = divide(matrixIndex, args.batchCount);
      let splitLength = divide(batch.innerCount + ${tileInnerCount} * args.splitCount - 1, ${tileInnerCount} * args.splitCount) * ${tileInnerCount};
      let innerBegin = split * splitLength;
      let innerEnd = min(innerBegin + splitLength, batch.innerCount);
      ${left.setup}
      ${right.setup}
      ${accumulator.setup}
      ${left.load('innerBegin')}
      ${right.load('innerBegin')}
      for (var innerStart = innerBegin; innerStart < innerEnd; innerStart += ${tileInnerCount}) {
        ${left.store}
        ${right.store}
        workgroupBarrier();
        // The next tiles are in flight while the current ones are multiplied.
        if (innerStart + ${tileInnerCount} < innerEnd) {
          ${left.load(`innerStart + ${tileInnerCount}`)}
          ${right.load(`innerStart + ${tileInnerCount}`)}
        }
        ${accumulator.accumulate}
        workgroupBarrier();
      }
      ${accumulator.store}`,
  });
}

/** Emits a matrix product. A long inner sum over a small result is split over workgroups and added by a second pass. */
export function emitGemm(builder: ProgramBuilder, problem: GemmProblem): Operand {
  const { resultShape, columnCount } = problem;
  const result = builder.allocate(resultShape);
  const elementCount = countElements(resultShape);
  if (elementCount === 0) return result;
  const tiling =
    builder.target.minimizesCompilation && !problem.isHalf
      ? MINIMAL_TILING
      : chooseTiling(problem, problem.isHalf, builder.limits.maxComputeWorkgroupStorageSize);
  if (tiling.splitCount === 1) {
    dispatchGemm(builder, problem, tiling, result);
    return result;
  }
  const partials = builder.allocate([tiling.splitCount, elementCount]);
  dispatchGemm(builder, { ...problem, epilogue: {} }, tiling, partials);
  const { expression, inputs } = describeEpilogue(problem.epilogue, 'total0', columnCount);
  const rowCount = elementCount / columnCount;
  const rowShape = [rowCount, 1, columnCount];
  emitReduction(builder, {
    label: `${problem.label} split sum`,
    shape: [rowCount, tiling.splitCount, columnCount],
    inputs: { partial: { operand: partials, strides: [columnCount, elementCount, 1], offset: 0 } },
    terms: ['partial'],
    resultInputs: { ...inputs, residual: inputs.residual && reshapeOperand(inputs.residual, rowShape) },
    results: [{ destination: toView(reshapeOperand(result, rowShape), 3), expression }],
  });
  return result;
}
