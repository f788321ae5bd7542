import { sumRows } from '../../compute/reduce';
import { computeRowLayout } from '../../compute/rows';
import { writeLayerNormGradientArguments } from '../../generated/kernels';
import { defineFusedKernel } from '../../runtime/define-kernel';

const CYCLES_PER_VALUE = 3;

export const layerNormGradKernel = defineFusedKernel(
  'MiLayerNormGrad',
  (context, { dy, x, scale }, { epsilon }) => {
    const { rowCount, columnCount, rowWorkload } = computeRowLayout(x, CYCLES_PER_VALUE);
    context.assertShapes({ scale }, [columnCount]);
    context.assertShapes({ dy }, x.shape);
    const [dx, dScale, dOffset] = [x.shape, [columnCount], [columnCount]].map((shape) =>
      context.createOutput(shape),
    );
    const scaleTerms = context.allocateTemporary(rowCount * columnCount);
    context.runJob(
      context.exports.computeLayerNormGradient,
      rowWorkload,
      writeLayerNormGradientArguments(context.arena, {
        columnCount,
        epsilon,
        x: context.getAddress(x),
        scale: context.getAddress(scale),
        dy: context.getAddress(dy),
        dx: dx.address,
        scaleTerms,
      }),
    );
    sumRows(context, rowCount, columnCount, scaleTerms, dScale.address);
    sumRows(context, rowCount, columnCount, context.getAddress(dy), dOffset.address);
    return [dx, dScale, dOffset];
  },
);
