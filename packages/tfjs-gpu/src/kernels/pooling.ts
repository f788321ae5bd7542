import { countElements } from '@mi/core';
import { assertShapes, computePoolInfo, type WindowInfo } from '@mi/tfjs-common';
import { describeWindow } from '../compute/window';
import type { ProgramBuilder } from '../program/builder';
import type { Operand } from '../program/operand';
import { DEFAULT_WORKGROUP_SIZE } from '../program/shader';
import type { FusedKernelTable } from './kernel';

/**
 * Returns the shader fields of both pooling passes. One thread computes one vector of channels of a tensor of
 * `shape`.
 */
function describePoolShader(label: string, info: WindowInfo, shape: number[]) {
  const laneCount = info.inputChannelCount % 4 === 0 ? 4 : 1;
  const vectorCount = countElements(shape) / laneCount;
  const { constants, declarations } = describeWindow(info);
  return {
    label: `${label} [${shape}]`,
    integers: { vectorCount },
    constants: { ...constants, vectorsPerPosition: info.inputChannelCount / laneCount },
    workgroupSize: DEFAULT_WORKGROUP_SIZE,
    workgroupCount: Math.ceil(vectorCount / DEFAULT_WORKGROUP_SIZE),
    declarations: `${declarations}
      alias Value = ${laneCount === 4 ? 'vec4f' : 'f32'};
      alias Index = ${laneCount === 4 ? 'vec4i' : 'i32'};`,
  };
}

/** Emits the maxima, and the input position of each, which the gradient reuses. */
function emitMaxPool(builder: ProgramBuilder, info: WindowInfo, x: Operand) {
  return builder.memoize(['max pool', x, info], () => {
    const [y, positions] = [builder.allocate(info.outputShape), builder.allocate(info.outputShape, 'int32')];
    builder.dispatch({
      ...describePoolShader('Max pool', info, info.outputShape),
      floats: { lowest: -Infinity },
      bindings: {
        x: { operand: x, elementType: 'Value', access: 'read' },
        y: { operand: y, elementType: 'Value', access: 'write' },
        positions: { operand: positions, elementType: 'Index', access: 'write' },
      },
      body: `
        if (globalIndex >= args.vectorCount) { return; }
        let output = unflatten(divide(globalIndex, args.vectorsPerPosition), getOutputSize());
        let corner = output.xyz * getStride() - getPadBefore();
        var maximum = Value(args.lowest);
        var maximumPosition = Index(-1);
        for (var tap = 0; tap < getFilterSize().x * getFilterSize().y * getFilterSize().z; tap++) {
          let coordinates = corner + unflatten(tap, getFilterSize()).xyz * getDilation();
          if (isInside(coordinates, getInputSize())) {
            let position = flatten(coordinates, output.w, getInputSize());
            let value = x[position * args.vectorsPerPosition + modulo(globalIndex, args.vectorsPerPosition)];
            let isLarger = (value > maximum) | (maximumPosition < Index());
            maximum = select(maximum, value, isLarger);
            maximumPosition = select(maximumPosition, Index(position), isLarger);
          }
        }
        y[globalIndex] = maximum;
        positions[globalIndex] = maximumPosition;`,
    });
    return { y, positions };
  });
}

/** Max pooling and its gradient. */
export const poolingKernels: FusedKernelTable<'MiMaxPool' | 'MiMaxPoolGrad'> = {
  MiMaxPool: (builder, { x }, attributes) =>
    emitMaxPool(builder, computePoolInfo('MiMaxPool', x.shape, attributes), x).y,

  MiMaxPoolGrad(builder, { dy, x }, attributes) {
    const info = computePoolInfo('MiMaxPoolGrad', x.shape, attributes);
    assertShapes('MiMaxPoolGrad', { dy }, info.outputShape);
    const { positions } = emitMaxPool(builder, info, x);
    const dx = builder.allocate(x.shape);
    // Each input gathers from the windows that cover it, which needs no atomics and has a fixed order.
    builder.dispatch({
      ...describePoolShader('Max pool gradient', info, x.shape),
      bindings: {
        dy: { operand: dy, elementType: 'Value', access: 'read' },
        positions: { operand: positions, elementType: 'Index', access: 'read' },
        dx: { operand: dx, elementType: 'Value', access: 'write' },
      },
      body: `
        if (globalIndex >= args.vectorCount) { return; }
        let position = divide(globalIndex, args.vectorsPerPosition);
        let input = unflatten(position, getInputSize());
        let padded = input.xyz + getPadBefore();
        let first = (max(padded - (getFilterSize() - 1) * getDilation(), vec3i()) + getStride() - 1) / getStride();
        let last = min(padded / getStride(), getOutputSize() - 1);
        var total = Value();
        for (var z = first.x; z <= last.x; z++) {
          for (var y = first.y; y <= last.y; y++) {
            for (var x = first.z; x <= last.z; x++) {
              let output = flatten(vec3i(z, y, x), input.w, getOutputSize());
              let index = output * args.vectorsPerPosition + modulo(globalIndex, args.vectorsPerPosition);
              total += select(Value(), dy[index], positions[index] == Index(position));
            }
          }
        }
        dx[globalIndex] = total;`,
    });
    return dx;
  },
};
