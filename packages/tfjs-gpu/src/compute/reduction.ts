import { clamp } from '@mi/core';
import type { ProgramBuilder } from '../program/builder';
import type { Operand } from '../program/operand';
import { DEFAULT_WORKGROUP_SIZE, roundUpToPowerOfTwo, type Shader, unroll } from '../program/shader';
import { createViewAccessor, mergeAccessors, type NamedSources, toNamedViews, type View } from './view';

/**
 * A float32 reduction over the middle axis of `[outer, reduced, inner]`. All operands are broadcast to that shape.
 * WGSL expressions are of type `Value`, which is `f32` or `vec4f`.
 */
export interface Reduction extends Pick<Shader, 'label' | 'floats'> {
  shape: [outer: number, reduced: number, inner: number];
  /** `'sum'` by default. */
  operator?: keyof typeof OPERATORS;
  /** Available by name in `elementOutput` and `terms`. */
  inputs: NamedSources;
  /** A value of each element that is stored in the same pass, and is available in `terms` as `element`. */
  elementOutput?: { destination: NamedSources[string]; expression: string };
  /** The expressions to reduce, whose results are `total0`, `total1` and so on. */
  terms: string[];
  /** Inputs that are constant along the reduced axis, available by name in `results`. */
  resultInputs?: NamedSources;
  /** Tensors of shape `[outer, 1, inner]`, each with its expression of the totals. */
  results: { destination: NamedSources[string]; expression: string }[];
}

const OPERATORS = {
  sum: { identity: 0, combine: 'a + b' },
  max: { identity: -Infinity, combine: 'max(a, b)' },
  min: { identity: Infinity, combine: 'min(a, b)' },
};

/** Elements that one thread reduces before a second dispatch is worth its latency. */
const MAX_SERIAL_LENGTH = 16;
const MAX_WORKGROUP_COUNT = 1024;
/** Adjacent threads read adjacent columns, so that a row of threads fetches whole cache lines. */
const COALESCED_COLUMN_COUNT = 8;

function planThreads([outerSize, reducedSize, innerSize]: Reduction['shape']) {
  const laneCount: 1 | 4 = innerSize % 4 === 0 ? 4 : 1;
  const columnCount = (outerSize * innerSize) / laneCount;
  const minThreadColumnCount = Math.min(roundUpToPowerOfTwo(innerSize / laneCount), COALESCED_COLUMN_COUNT);
  const threadRowCount = Math.min(
    roundUpToPowerOfTwo(reducedSize / 4),
    DEFAULT_WORKGROUP_SIZE / minThreadColumnCount,
  );
  const threadColumnCount = DEFAULT_WORKGROUP_SIZE / threadRowCount;
  return {
    laneCount,
    columnCount,
    threadRowCount,
    threadColumnCount,
    tileCount: Math.ceil(columnCount / threadColumnCount),
  };
}

/**
 * Emits one stage of a reduction. With `splitCount` above 1, each split writes its results at its own index on the
 * middle axis.
 */
function dispatchReduction(builder: ProgramBuilder, reduction: Reduction, splitCount: number): void {
  const { shape, terms, elementOutput, results } = reduction;
  const { identity, combine } = OPERATORS[reduction.operator ?? 'sum'];
  const { laneCount, tileCount, ...threads } = planThreads(shape);
  const createAccessors = (sources: NamedSources | undefined, access: 'read' | 'write') =>
    toNamedViews(sources, 3).map(([name, view]) => createViewAccessor(name, view, laneCount, access));
  const inputs = createAccessors(reduction.inputs, 'read');
  const resultInputs = createAccessors(reduction.resultInputs, 'read');
  const [element] = createAccessors({ element: elementOutput?.destination }, 'write');
  const outputs = createAccessors(
    Object.fromEntries(results.map(({ destination }, index) => [`result${index}`, destination])),
    'write',
  );
  const { bindings, integers } = mergeAccessors([
    ...inputs,
    ...resultInputs,
    ...(element ? [element] : []),
    ...outputs,
  ]);
  const elementCoordinates = ['outer', 'row', 'inner'];
  const resultCoordinates = ['outer', 'split', 'inner'];
  const forEachTerm = (generate: (index: number) => string) => unroll(terms.length, generate);
  builder.dispatch({
    label: `${reduction.label} [${shape}]`,
    bindings,
    integers: {
      ...integers,
      ...threads,
      tileCount,
      splitCount,
      rowCount: shape[1],
      innerCount: shape[2] / laneCount,
    },
    floats: { ...reduction.floats, identity },
    workgroupSize: DEFAULT_WORKGROUP_SIZE,
    workgroupCount: tileCount * splitCount,
    declarations: `
      alias Value = ${laneCount === 4 ? 'vec4f' : 'f32'};
      fn combine(a: Value, b: Value) -> Value { return ${combine}; }
      ${forEachTerm((index) => `var<workgroup> threadTotals${index}: array<Value, ${DEFAULT_WORKGROUP_SIZE}>;`)}`,
    body: `
      let split = divide(workgroupIndex, args.tileCount);
      let threadRow = divide(localIndex, args.threadColumnCount);
      let threadColumn = modulo(localIndex, args.threadColumnCount);
      let column = modulo(workgroupIndex, args.tileCount) * args.threadColumnCount + threadColumn;
      let outer = divide(column, args.innerCount);
      let inner = modulo(column, args.innerCount) * ${laneCount};
      let isActive = column < args.columnCount;
      ${forEachTerm((index) => `var total${index} = Value(args.identity);`)}
      let rowStep = args.splitCount * args.threadRowCount;
      for (var row = split * args.threadRowCount + threadRow; row < select(0, args.rowCount, isActive); row += rowStep) {
        ${inputs.map((input) => `let ${input.name} = ${input.load(elementCoordinates)};`).join('\n')}
        ${elementOutput ? `let element = ${elementOutput.expression};` : ''}
        ${element?.store(elementCoordinates, 'element') ?? ''}
        ${forEachTerm((index) => `total${index} = combine(total${index}, ${terms[index]});`)}
      }
      for (var activeRowCount = args.threadRowCount >> 1; activeRowCount > 0; activeRowCount >>= 1) {
        if (threadRow >= activeRowCount && threadRow < 2 * activeRowCount) {
          ${forEachTerm((index) => `threadTotals${index}[localIndex] = total${index};`)}
        }
        workgroupBarrier();
        if (threadRow < activeRowCount) {
          let partnerIndex = localIndex + activeRowCount * args.threadColumnCount;
          ${forEachTerm((index) => `total${index} = combine(total${index}, threadTotals${index}[partnerIndex]);`)}
        }
      }
      if (threadRow > 0 || !isActive) { return; }
      ${resultInputs.map((input) => `let ${input.name} = ${input.load(resultCoordinates)};`).join('\n')}
      ${outputs.map(({ name }, index) => `let ${name} = ${results[index].expression};`).join('\n')}
      ${outputs.map((output) => output.store(resultCoordinates, output.name)).join('\n')}`,
  });
}

/** Emits a reduction, in two stages if it is long. The order of summation depends on the shape alone. */
export function emitReduction(builder: ProgramBuilder, reduction: Reduction): void {
  const { label, shape, terms, operator, floats } = reduction;
  const [outerSize, reducedSize, innerSize] = shape;
  const { threadRowCount, tileCount } = planThreads(shape);
  const serialLength = reducedSize / threadRowCount;
  const maxSplitCount = Math.max(Math.floor(MAX_WORKGROUP_COUNT / tileCount), 1);
  const splitCount =
    serialLength <= MAX_SERIAL_LENGTH ? 1 : clamp(Math.ceil(serialLength / 4), 1, maxSplitCount);
  if (splitCount === 1) {
    dispatchReduction(builder, reduction, 1);
    return;
  }
  const partialShape: Reduction['shape'] = [outerSize, splitCount, innerSize];
  const partials = terms.map(() => builder.allocate(partialShape));
  const partialResults = partials.map((destination, index) => ({ destination, expression: `total${index}` }));
  dispatchReduction(builder, { ...reduction, resultInputs: undefined, results: partialResults }, splitCount);
  const inputs = Object.fromEntries(partials.map((partial, index) => [`partial${index}`, partial]));
  const { resultInputs, results } = reduction;
  const finalStage = {
    label,
    shape: partialShape,
    operator,
    floats,
    inputs,
    terms: Object.keys(inputs),
    resultInputs,
    results,
  };
  dispatchReduction(builder, finalStage, 1);
}

/**
 * Emits the reduction of one term into a new tensor of shape `[outer, 1, inner]`.
 * @param expression The result, from `total0`.
 */
export function emitTotal(
  builder: ProgramBuilder,
  reduction: Omit<Reduction, 'terms' | 'results'>,
  term: string,
  expression = 'total0',
): Operand {
  const destination = builder.allocate(reduction.shape.with(1, 1));
  emitReduction(builder, { ...reduction, terms: [term], results: [{ destination, expression }] });
  return destination;
}

/** Returns a view of `[outer, reduced, inner]` that reads the first element along the reduced axis at every position. */
export function createFirstRowView({ operand, strides, offset }: View): View {
  return { operand, strides: strides.with(1, 0), offset };
}
