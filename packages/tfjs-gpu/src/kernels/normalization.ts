import { countElements } from '@mi/core';
import { assertShapes } from '@mi/tfjs-common';
import { formatRelu } from '../compute/activation';
import { emitElementwise } from '../compute/elementwise';
import { isMixedPrecision } from '../compute/gemm/gradient-scale';
import { emitPackable } from '../compute/gemm/packing';
import { createFirstRowView, emitReduction, type Reduction } from '../compute/reduction';
import { getRowReductionShape } from '../compute/softmax';
import { toView } from '../compute/view';
import type { ProgramBuilder } from '../program/builder';
import { getChannelCount, type Operand, reshapeOperand } from '../program/operand';
import type { FusedKernelTable } from './kernel';

const INVERSE_DEVIATION = 'inverseSqrt(variance + args.epsilon)';
const NORMALIZED = `(x - mean) * ${INVERSE_DEVIATION}`;

function getColumnReductionShape(x: Operand): Reduction['shape'] {
  return [1, countElements(x.shape.slice(0, -1)), getChannelCount(x)];
}

/** Emits the mean and biased variance along the middle axis of `shape`, each of shape `[outer, 1, inner]`. */
function emitMoments(builder: ProgramBuilder, input: Operand, shape: Reduction['shape']) {
  const x = reshapeOperand(input, shape);
  return builder.memoize(['moments', x], () => {
    const [mean, variance] = [builder.allocate(shape.with(1, 1)), builder.allocate(shape.with(1, 1))];
    // Shifting by one of the values avoids cancellation when the mean is large relative to the deviation.
    const shift = createFirstRowView(toView(x, 3));
    emitReduction(builder, {
      label: 'Moments',
      shape,
      floats: { count: shape[1] },
      inputs: { x, shift },
      terms: ['x - shift', '(x - shift) * (x - shift)'],
      resultInputs: { origin: shift },
      results: [
        { destination: mean, expression: 'origin + total0 / args.count' },
        {
          destination: variance,
          expression: 'max((total1 - total0 * (total0 / args.count)) / args.count, Value())',
        },
      ],
    });
    return { mean, variance };
  });
}

/** Batch norm, layer norm and their gradients. */
export const normalizationKernels: FusedKernelTable<
  'MiBatchNorm' | 'MiBatchNormGrad' | 'MiLayerNorm' | 'MiLayerNormGrad'
> = {
  MiBatchNorm(builder, inputs, { epsilon, relu }) {
    const { x, scale, offset, residual } = inputs;
    const channelShape = [getChannelCount(x)];
    assertShapes(
      'MiBatchNorm',
      { scale, offset, mean: inputs.mean, variance: inputs.variance },
      channelShape,
    );
    assertShapes('MiBatchNorm', { residual }, x.shape);
    const moments =
      inputs.mean && inputs.variance
        ? [inputs.mean, inputs.variance]
        : Object.values(emitMoments(builder, x, getColumnReductionShape(x)));
    const [mean, variance] = moments.map((moment) => reshapeOperand(moment, channelShape));
    const affine = `${NORMALIZED} * scale + offset${residual ? ' + residual' : ''}`;
    const y = emitPackable(builder, {
      label: 'Batch norm',
      shape: x.shape,
      floats: { epsilon },
      inputs: { x, mean, variance, scale, offset, residual },
      expression: relu ? formatRelu(affine) : affine,
    });
    return [y, mean, variance];
  },

  MiBatchNormGrad(builder, { dy, x, scale, mean, variance, y }, { epsilon, batchStatistics, residual }) {
    const channelShape = [getChannelCount(x)];
    assertShapes('MiBatchNormGrad', { scale, mean, variance }, channelShape);
    assertShapes('MiBatchNormGrad', { dy, y }, x.shape);
    const shape = getColumnReductionShape(x);
    const floats = { epsilon, inverseCount: 1 / shape[1] };
    const [dScale, dOffset] = [builder.allocate(channelShape), builder.allocate(channelShape)];
    const gradient = y ? builder.allocate(x.shape) : dy;
    const term = y ? 'element' : 'dy';
    // `dx` is an orthogonal projection of `gradient`, times a gain, which bounds its norm.
    const squaredNorms = isMixedPrecision(builder) ? builder.allocate(channelShape) : undefined;
    const normResults = squaredNorms
      ? [{ destination: squaredNorms, expression: 'total2 * scale * scale / (variance + args.epsilon)' }]
      : [];
    emitReduction(builder, {
      label: 'Batch norm gradient sums',
      shape,
      floats,
      inputs: {
        dy: reshapeOperand(dy, shape),
        x: reshapeOperand(x, shape),
        y: y && reshapeOperand(y, shape),
        mean,
      },
      elementOutput: y && {
        destination: reshapeOperand(gradient, shape),
        expression: 'select(Value(), dy, y > Value())',
      },
      terms: [term, `${term} * (x - mean)`, ...normResults.map(() => `${term} * ${term}`)],
      resultInputs: { variance, scale: squaredNorms && scale },
      results: [
        { destination: dOffset, expression: 'total0' },
        { destination: dScale, expression: `total1 * ${INVERSE_DEVIATION}` },
        ...normResults,
      ],
    });
    const centered = batchStatistics
      ? `(gradient - args.inverseCount * (dOffset + dScale * ${NORMALIZED}))`
      : 'gradient';
    const dx = emitPackable(
      builder,
      {
        label: 'Batch norm gradient',
        shape: x.shape,
        floats,
        inputs: { gradient, scale, variance, ...(batchStatistics && { x, mean, dScale, dOffset }) },
        expression: `${centered} * scale * ${INVERSE_DEVIATION}`,
      },
      squaredNorms,
    );
    return residual ? [dx, dScale, dOffset, gradient] : [dx, dScale, dOffset];
  },

  MiLayerNorm(builder, { x, scale, offset }, { epsilon }) {
    assertShapes('MiLayerNorm', { scale, offset }, [getChannelCount(x)]);
    const shape = getRowReductionShape(x);
    const { mean, variance } = emitMoments(builder, x, shape);
    const rowShape = [shape[0], 1];
    const y = emitElementwise(builder, {
      label: 'Layer norm',
      shape: shape.slice(0, 2),
      floats: { epsilon },
      inputs: {
        x: reshapeOperand(x, shape.slice(0, 2)),
        mean: reshapeOperand(mean, rowShape),
        variance: reshapeOperand(variance, rowShape),
        scale,
        offset,
      },
      expression: `${NORMALIZED} * scale + offset`,
    });
    return reshapeOperand(y, x.shape);
  },

  MiLayerNormGrad(builder, { dy, x, scale }, { epsilon }) {
    const channelCount = getChannelCount(x);
    assertShapes('MiLayerNormGrad', { scale }, [channelCount]);
    assertShapes('MiLayerNormGrad', { dy }, x.shape);
    const shape = getRowReductionShape(x);
    const { mean, variance } = emitMoments(builder, x, shape);
    const floats = { epsilon, inverseCount: 1 / channelCount };
    const rowInputs = { dy: reshapeOperand(dy, shape), x: reshapeOperand(x, shape), mean, variance };
    const scaleColumn = reshapeOperand(scale, [channelCount, 1]);
    const [gradientSum, projectionSum] = [builder.allocate(mean.shape), builder.allocate(mean.shape)];
    emitReduction(builder, {
      label: 'Layer norm gradient sums',
      shape,
      floats,
      inputs: { ...rowInputs, scale: scaleColumn },
      terms: ['dy * scale', `dy * scale * ${NORMALIZED}`],
      results: [gradientSum, projectionSum].map((destination, index) => ({
        destination,
        expression: `total${index}`,
      })),
    });
    const dx = emitElementwise(builder, {
      label: 'Layer norm gradient',
      shape,
      floats,
      inputs: { ...rowInputs, scale: scaleColumn, gradientSum, projectionSum },
      expression: `(dy * scale - args.inverseCount * (gradientSum + projectionSum * ${NORMALIZED})) * ${INVERSE_DEVIATION}`,
    });
    const [dScale, dOffset] = [builder.allocate([channelCount]), builder.allocate([channelCount])];
    emitReduction(builder, {
      label: 'Layer norm weight gradients',
      shape: getColumnReductionShape(x),
      floats,
      inputs: Object.fromEntries(
        Object.entries(rowInputs).map(([name, input]) => [
          name,
          reshapeOperand(input, input.shape.slice(0, 2)),
        ]),
      ),
      terms: [`dy * ${NORMALIZED}`, 'dy'],
      results: [dScale, dOffset].map((destination, index) => ({ destination, expression: `total${index}` })),
    });
    return [reshapeOperand(dx, x.shape), dScale, dOffset];
  },
};
