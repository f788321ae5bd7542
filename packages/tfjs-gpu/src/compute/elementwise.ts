import { countElements } from '@mi/core';
import type * as tf from '@tensorflow/tfjs';
import type { ProgramBuilder } from '../program/builder';
import { getScalarType, type Operand } from '../program/operand';
import { DEFAULT_WORKGROUP_SIZE, type Shader, unroll } from '../program/shader';
import { createViewAccessor, mergeAccessors, type NamedSources, toNamedViews, type View } from './view';

/** A scalar function of corresponding elements. */
export interface Elementwise extends Pick<Shader, 'label' | 'integers' | 'floats' | 'declarations'> {
  /** The iteration space, to which inputs are broadcast. */
  shape: number[];
  inputs?: NamedSources;
  /** The result's type, `'float32'` by default. */
  dtype?: tf.DataType;
  /** A WGSL expression of the inputs, by name, and of the flat `elementIndex`. */
  expression: string;
}

/** Drops axes of size 1, and merges neighboring axes that are contiguous in every view. The rank stays at least 1. */
function collapseAxes(shape: number[], views: View[]): { sizes: number[]; views: View[] } {
  const axes: { size: number; strides: number[] }[] = [];
  for (const [axis, size] of shape.entries()) {
    if (size === 1) continue;
    const strides = views.map((view) => view.strides[axis]);
    const isMergeable = axes.at(-1)?.strides.every((stride, index) => stride === strides[index] * size);
    axes.push({ size: isMergeable ? size * (axes.pop()?.size ?? 1) : size, strides });
  }
  if (axes.length === 0) axes.push({ size: 1, strides: views.map(() => 0) });
  return {
    sizes: axes.map(({ size }) => size),
    views: views.map((view, index) => ({ ...view, strides: axes.map(({ strides }) => strides[index]) })),
  };
}

/** A second destination, which receives the result divided by the scalar `inverseScale`, as float16. */
export interface HalfCopy {
  data: Operand;
  inverseScale?: Operand;
}

/**
 * Generates the shader of `operation`.
 * @param halfCopy Requires a dense destination whose last axis is a multiple of 4.
 * @param storesResult If false, only `halfCopy` is written.
 */
export function createElementwiseShader(
  destination: Operand | View,
  operation: Elementwise,
  halfCopy?: HalfCopy,
  storesResult = true,
): Shader {
  const { shape, expression } = operation;
  const namedViews = toNamedViews({ result: destination, ...operation.inputs }, shape.length);
  const { sizes, views } = collapseAxes(
    shape,
    namedViews.map(([, view]) => view),
  );
  const laneCount = sizes[sizes.length - 1] % 4 === 0 ? 4 : 1;
  const accessors = views.map((view, index) =>
    createViewAccessor(namedViews[index][0], view, laneCount, index === 0 ? 'write' : 'read'),
  );
  const [result, ...inputs] = accessors;
  const { bindings, integers } = mergeAccessors(accessors);
  const coordinates = sizes.map((_, axis) => `coordinate${axis}`);
  const innerAxes = [...sizes.keys()].slice(1).reverse();
  const parameters = inputs.map(({ name }, index) => `${name}: ${getScalarType(views[index + 1].operand)}`);
  const evaluateLane = (lane: number) =>
    `evaluate(firstIndex + ${lane}, ${inputs.map(({ name }) => (laneCount === 4 ? `${name}[${lane}]` : name))})`;
  const elementCount = countElements(shape);
  if (!storesResult) delete bindings.resultData;
  if (halfCopy) bindings.halfData = { operand: halfCopy.data, elementType: 'vec2u', access: 'write' };
  if (halfCopy?.inverseScale)
    bindings.inverseScale = { operand: halfCopy.inverseScale, elementType: 'f32', access: 'read' };
  const storeHalf = `
    let scaled = result${halfCopy?.inverseScale ? ' * (1.0 / inverseScale[0])' : ''};
    halfData[globalIndex] = vec2u(pack2x16float(scaled.xy), pack2x16float(scaled.zw));`;
  return {
    label: `${operation.label} [${shape}]`,
    bindings,
    integers: {
      elementCount,
      ...Object.fromEntries(innerAxes.map((axis) => [`size${axis}`, sizes[axis]])),
      ...integers,
      ...operation.integers,
    },
    floats: operation.floats,
    workgroupSize: DEFAULT_WORKGROUP_SIZE,
    workgroupCount: Math.ceil(elementCount / laneCount / DEFAULT_WORKGROUP_SIZE),
    declarations: `${operation.declarations ?? ''}
      fn evaluate(elementIndex: i32, ${parameters}) -> ${getScalarType(views[0].operand)} { return ${expression}; }`,
    body: `
      let firstIndex = globalIndex * ${laneCount};
      if (firstIndex >= args.elementCount) { return; }
      var coordinate0 = firstIndex;
      ${innerAxes
        .map(
          (axis) => `let coordinate${axis} = modulo(coordinate0, args.size${axis});
            coordinate0 = divide(coordinate0, args.size${axis});`,
        )
        .join('\n')}
      ${inputs.map((input) => `let ${input.name} = ${input.load(coordinates)};`).join('\n')}
      let result = ${result.valueType}(${unroll(laneCount, evaluateLane, ', ')});
      ${storesResult ? result.store(coordinates, 'result') : ''}
      ${halfCopy ? storeHalf : ''}`,
  };
}

/** Evaluates `operation` into `destination`, which may be a strided part of a larger tensor. */
export function writeElementwise(
  builder: ProgramBuilder,
  destination: Operand | View,
  operation: Elementwise,
): void {
  builder.dispatch(createElementwiseShader(destination, operation));
}

/** Evaluates `operation` into a new tensor of `operation.shape`. */
export function emitElementwise(builder: ProgramBuilder, operation: Elementwise): Operand {
  const result = builder.allocate(operation.shape, operation.dtype);
  writeElementwise(builder, result, operation);
  return result;
}
