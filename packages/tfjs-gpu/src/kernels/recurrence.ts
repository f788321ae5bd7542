// Workgroups cannot synchronize with each other, so each time step is one dispatch.
import { assertShapes, computeRecurrenceInfo, type RecurrenceInfo } from '@mi/tfjs-common';
import { ACTIVATION_FUNCTIONS } from '../compute/activation';
import { createSliceView, emitCopy } from '../compute/layout';
import { emitMatrixProduct } from '../compute/matrix-product';
import { emitTotal } from '../compute/reduction';
import type { ProgramBuilder } from '../program/builder';
import { type Operand, reshapeOperand } from '../program/operand';
import { type Binding, type Shader, unroll } from '../program/shader';
import type { FusedKernelTable } from './kernel';
import { CACHE_ROW_COUNT, GRU_CELL, LSTM_CELL, type RecurrentCell } from './recurrent-cells';

const UNITS_PER_WORKGROUP = 8;
/** The threads that share one unit's product with the recurrent weights. */
const THREADS_PER_UNIT = 32;
const WORKGROUP_SIZE = UNITS_PER_WORKGROUP * THREADS_PER_UNIT;

function bindFloats(
  access: Binding['access'],
  operands: Record<string, Operand | undefined>,
): Shader['bindings'] {
  return Object.fromEntries(
    Object.entries(operands).flatMap(([name, operand]) =>
      operand ? [[name, { operand, elementType: 'f32', access }]] : [],
    ),
  );
}

/** Dispatches `shader` once per entry of `stepIndices`, which counts steps in the order of the forward pass. */
function dispatchSteps(
  builder: ProgramBuilder,
  { batchSize, stepCount, unitCount, gateCount }: RecurrenceInfo,
  reverse: boolean,
  stepIndices: number[],
  shader: Pick<Shader, 'label' | 'bindings' | 'declarations' | 'body'>,
): void {
  const sliceCount = Math.ceil(unitCount / UNITS_PER_WORKGROUP);
  const declarations = `${ACTIVATION_FUNCTIONS} ${shader.declarations}
    fn getCacheIndex(position: i32, row: i32, unit: i32) -> i32 {
      return (position * ${CACHE_ROW_COUNT} + row) * args.unitCount + unit;
    }
    fn getGateIndex(position: i32, gate: i32, unit: i32) -> i32 {
      return (position * ${gateCount} + gate) * args.unitCount + unit;
    }`;
  const body = `
    let exampleIndex = divide(workgroupIndex, args.sliceCount);
    let firstUnit = modulo(workgroupIndex, args.sliceCount) * ${UNITS_PER_WORKGROUP};
    let position = exampleIndex * args.stepCount + select(args.stepIndex, args.stepCount - 1 - args.stepIndex, args.direction < 0);
    let previousPosition = position - args.direction;
    let hasPrevious = args.stepIndex > 0;
    ${shader.body}`;
  for (const stepIndex of stepIndices) {
    builder.dispatch({
      ...shader,
      label: `${shader.label} [${batchSize},${unitCount}]`,
      integers: { stepIndex, stepCount, sliceCount, direction: reverse ? -1 : 1 },
      constants: { unitCount },
      workgroupSize: WORKGROUP_SIZE,
      workgroupCount: batchSize * sliceCount,
      declarations,
      body,
    });
  }
}

function emitRecurrence(
  builder: ProgramBuilder,
  { name, gateCount, forward }: RecurrentCell,
  { gates, recurrent, recurrentBias }: { gates: Operand; recurrent: Operand; recurrentBias?: Operand },
  reverse: boolean,
): [Operand, Operand] {
  const info = computeRecurrenceInfo(name, gateCount, gates.shape, recurrent.shape);
  const { batchSize, stepCount, unitCount } = info;
  assertShapes(name, { gates }, [batchSize, stepCount, gateCount * unitCount]);
  assertShapes(name, { recurrentBias }, [gateCount * unitCount]);
  const y = builder.allocate([batchSize, stepCount, unitCount]);
  const cache = builder.allocate([batchSize, stepCount, CACHE_ROW_COUNT * unitCount]);
  const loadGates = (array: string, row: string) =>
    `vec4f(${unroll(4, (gate) => (gate < gateCount ? `${array}[getGateIndex(${row}, ${gate}, unit)]` : '0.0'), ', ')})`;
  dispatchSteps(builder, info, reverse, [...new Array(stepCount).keys()], {
    label: `${name} step`,
    bindings: {
      ...bindFloats('read', { gates, recurrent, recurrentBias }),
      ...bindFloats('write', { y, cache }),
    },
    declarations: `var<workgroup> partials: array<vec4f, ${WORKGROUP_SIZE}>;`,
    body: `
      let unit = firstUnit + modulo(localIndex, ${UNITS_PER_WORKGROUP});
      var partial = vec4f();
      if (hasPrevious && unit < args.unitCount) {
        for (var start = 0; start < args.unitCount; start += ${THREADS_PER_UNIT}) {
          let row = start + divide(localIndex, ${UNITS_PER_WORKGROUP});
          if (row < args.unitCount) { partial += y[previousPosition * args.unitCount + row] * ${loadGates('recurrent', 'row')}; }
        }
      }
      partials[localIndex] = partial;
      workgroupBarrier();
      if (localIndex >= ${UNITS_PER_WORKGROUP} || unit >= args.unitCount) { return; }
      let fromInput = ${loadGates('gates', 'position')};
      var fromHidden = ${recurrentBias ? loadGates('recurrentBias', '0') : 'vec4f()'};
      var previousHidden = 0.0;
      if (hasPrevious) { previousHidden = y[previousPosition * args.unitCount + unit]; }
      for (var thread = 0; thread < ${THREADS_PER_UNIT}; thread++) {
        fromHidden += partials[thread * ${UNITS_PER_WORKGROUP} + localIndex];
      }
      ${forward}
      y[position * args.unitCount + unit] = hidden;
      cache[getCacheIndex(position, 0, unit)] = previousHidden;
      ${unroll(4, (gate) => `cache[getCacheIndex(position, ${gate + 1}, unit)] = cached[${gate}];`)}`,
  });
  return [y, cache];
}

function emitRecurrenceGradient(
  builder: ProgramBuilder,
  { name, gateCount, hasHiddenGradient, backward }: RecurrentCell,
  { dy, cache, recurrent }: Record<'dy' | 'cache' | 'recurrent', Operand>,
  reverse: boolean,
) {
  const info = computeRecurrenceInfo(`${name}Grad`, gateCount, dy.shape, recurrent.shape);
  const { batchSize, stepCount, unitCount } = info;
  assertShapes(`${name}Grad`, { dy }, [batchSize, stepCount, unitCount]);
  assertShapes(`${name}Grad`, { cache }, [batchSize, stepCount, CACHE_ROW_COUNT * unitCount]);
  const dGates = builder.allocate([batchSize, stepCount, gateCount * unitCount]);
  const dHiddenGates = hasHiddenGradient ? builder.allocate(dGates.shape) : undefined;
  const carry = builder.allocate([batchSize, unitCount]);
  const storeGates = (array: string, values: string) =>
    unroll(gateCount, (gate) => `${array}[getGateIndex(position, ${gate}, unit)] = ${values}[${gate}];`);
  dispatchSteps(builder, info, reverse, [...new Array(stepCount).keys()].reverse(), {
    label: `${name} gradient step`,
    bindings: {
      ...bindFloats('read', { dy, cache, recurrent }),
      ...bindFloats('write', { dGates, dHiddenGates, carry }),
    },
    declarations: `var<workgroup> partials: array<f32, ${WORKGROUP_SIZE + UNITS_PER_WORKGROUP}>;`,
    body: `
      let hasNext = args.stepIndex < args.stepCount - 1;
      let unitIndex = divide(localIndex, ${THREADS_PER_UNIT});
      var partial = 0.0;
      if (hasNext && firstUnit + unitIndex < args.unitCount) {
        for (var start = 0; start < ${gateCount} * args.unitCount; start += ${THREADS_PER_UNIT}) {
          let column = start + modulo(localIndex, ${THREADS_PER_UNIT});
          if (column < ${gateCount} * args.unitCount) {
            let gradient = ${dHiddenGates ? 'dHiddenGates' : 'dGates'}[getGateIndex(position + args.direction, 0, column)];
            partial += gradient * recurrent[getGateIndex(firstUnit + unitIndex, 0, column)];
          }
        }
      }
      partials[localIndex + unitIndex] = partial;
      workgroupBarrier();
      let unit = firstUnit + localIndex;
      if (localIndex >= ${UNITS_PER_WORKGROUP} || unit >= args.unitCount) { return; }
      let cached = vec4f(${unroll(4, (gate) => `cache[getCacheIndex(position, ${gate + 1}, unit)]`, ', ')});
      var dHidden = dy[position * args.unitCount + unit];
      var carried = 0.0;
      if (hasNext) { carried = carry[exampleIndex * args.unitCount + unit]; }
      for (var thread = 0; thread < ${THREADS_PER_UNIT}; thread++) {
        dHidden += partials[localIndex * ${THREADS_PER_UNIT + 1} + thread];
      }
      ${backward}
      carry[exampleIndex * args.unitCount + unit] = dCarried;
      ${storeGates('dGates', 'dFromInput')}
      ${dHiddenGates ? storeGates('dHiddenGates', 'dFromHidden') : ''}`,
  });
  const positionCount = batchSize * stepCount;
  const cacheRows = reshapeOperand(cache, [positionCount, CACHE_ROW_COUNT * unitCount]);
  const previousHidden = emitCopy(builder, 'Slice', createSliceView(cacheRows, [0, 0]), [
    positionCount,
    unitCount,
  ]);
  const dFromHidden = reshapeOperand(dHiddenGates ?? dGates, [positionCount, gateCount * unitCount]);
  return {
    dGates,
    dFromHidden,
    dRecurrent: emitMatrixProduct(builder, previousHidden, dFromHidden, { transposeLeft: true }),
  };
}

/** The LSTM, the GRU and their gradients. */
export const recurrenceKernels: FusedKernelTable<'MiLstm' | 'MiLstmGrad' | 'MiGru' | 'MiGruGrad'> = {
  MiLstm: (builder, inputs, { reverse }) => emitRecurrence(builder, LSTM_CELL, inputs, reverse),
  MiGru: (builder, inputs, { reverse }) => emitRecurrence(builder, GRU_CELL, inputs, reverse),
  MiLstmGrad(builder, inputs, { reverse }) {
    const { dGates, dRecurrent } = emitRecurrenceGradient(builder, LSTM_CELL, inputs, reverse);
    return [dGates, dRecurrent];
  },
  MiGruGrad(builder, inputs, { reverse }) {
    const { dGates, dFromHidden, dRecurrent } = emitRecurrenceGradient(builder, GRU_CELL, inputs, reverse);
    const [positionCount, gateLength] = dFromHidden.shape;
    const dBias = emitTotal(
      builder,
      { label: 'Bias gradient', shape: [1, positionCount, gateLength], inputs: { dFromHidden } },
      'dFromHidden',
    );
    return [dGates, dRecurrent, reshapeOperand(dBias, [gateLength])];
  },
};
