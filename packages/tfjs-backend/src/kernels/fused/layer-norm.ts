import { computeRowLayout } from '../../compute/rows';
import { writeLayerNormArguments } from '../../generated/kernels';
import { defineFusedKernel } from '../../runtime/define-kernel';

const CYCLES_PER_VALUE = 2;

export const layerNormKernel = defineFusedKernel(
  'MiLayerNorm',
  (context, { x, scale, offset }, { epsilon }) => {
    const { columnCount, rowWorkload } = computeRowLayout(x, CYCLES_PER_VALUE);
    context.assertShapes({ scale, offset }, [columnCount]);
    const y = context.createOutput(x.shape);
    context.runJob(
      context.exports.normalizeLayer,
      rowWorkload,
      writeLayerNormArguments(context.arena, {
        columnCount,
        epsilon,
        x: context.getAddress(x),
        scale: context.getAddress(scale),
        offset: context.getAddress(offset),
        y: y.address,
      }),
    );
    return y;
  },
);
