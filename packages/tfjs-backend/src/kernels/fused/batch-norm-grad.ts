import { allocateSlabSums, computeGains } from '../../compute/batch-norm';
import { computeRowLayout } from '../../compute/rows';
import { writeBatchNormGradientArguments } from '../../generated/kernels';
import { defineFusedKernel } from '../../runtime/define-kernel';

export const batchNormGradKernel = defineFusedKernel(
  'MiBatchNormGrad',
  (context, { dy, x, scale, mean, variance, y }, { epsilon, batchStatistics, residual }) => {
    const layout = computeRowLayout(x);
    const channelCount = layout.columnCount;
    context.assertShapes({ scale, mean, variance }, [channelCount]);
    context.assertShapes({ dy, y }, x.shape);
    const { slabs, mergeWorkload } = allocateSlabSums(context, layout);
    const [dx, dScale, dOffset] = [x.shape, [channelCount], [channelCount]].map((shape) =>
      context.createOutput(shape),
    );
    // The gradient before the ReLU is also the residual's. Without a residual, `dx` holds it until the last job.
    const dNormalized =
      y === undefined ? context.createAlias(dy) : residual ? context.createOutput(x.shape) : dx;
    const args = writeBatchNormGradientArguments(context.arena, {
      slabs,
      x: context.getAddress(x),
      mean: context.getAddress(mean),
      variance: context.getAddress(variance),
      gain: computeGains(context, scale, variance, epsilon),
      epsilon,
      usesBatchStatistics: batchStatistics,
      y: context.getAddress(y),
      dy: context.getAddress(dy),
      dNormalized: dNormalized.address,
      dx: dx.address,
      dScale: dScale.address,
      dOffset: dOffset.address,
      intercept: context.allocateTemporary(channelCount),
      slope: context.allocateTemporary(channelCount),
    });
    context.runJob(context.exports.sumGradients, layout.slabWorkload, args);
    context.runJob(context.exports.mergeGradientSums, mergeWorkload, args);
    context.runJob(context.exports.computeBatchNormGradient, layout.rowWorkload, args);
    return residual ? [dx, dScale, dOffset, dNormalized] : [dx, dScale, dOffset];
  },
);
