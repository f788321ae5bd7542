import { assertSeedIndex, computeDropoutThreshold } from '@mi/tfjs-common';
import { createVectorWorkload } from '../../compute/elementwise';
import { writeDropoutArguments } from '../../generated/kernels';
import { defineFusedKernel } from '../../runtime/define-kernel';

const CYCLES_PER_VALUE = 1;

export const dropoutKernel = defineFusedKernel(
  'MiDropout',
  (context, { x, seeds }, { rate, seed, seedIndex = 0 }) => {
    assertSeedIndex(seeds, seedIndex);
    const y = context.createOutput(x.shape);
    context.runJob(
      context.exports.applyDropout,
      createVectorWorkload(x.shape, CYCLES_PER_VALUE),
      writeDropoutArguments(context.arena, {
        x: context.getAddress(x),
        y: y.address,
        seedAddress: seeds ? context.getIntegerAddress(seeds) + 4 * seedIndex : context.writeIntegers([seed]),
        threshold: computeDropoutThreshold(rate),
        gain: 1 / (1 - rate),
      }),
    );
    return y;
  },
);
