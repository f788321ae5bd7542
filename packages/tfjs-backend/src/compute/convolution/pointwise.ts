import { GemmMode } from '@mi/kernels';
import { isPointwiseAxis } from '../geometry';
import { multiplyMatrices } from '../products';
import type { ConvolutionMethod } from './method';

/** A filter of one tap without a stride is a plain matrix product. */
export const pointwiseMethod: ConvolutionMethod = {
  estimateCost: ({ axes }) => (axes.every(isPointwiseAxis) ? 0 : Infinity),

  convolve(
    context,
    { batchSize: m, inputChannelCount: k, outputChannelCount: n },
    { x, filter, y, epilogue, constantTensor },
  ) {
    multiplyMatrices(context, { mode: 0, m, n, k, a: x, b: filter, c: y, epilogue, constantTensor });
  },

  tryComputeInputGradient(
    context,
    { batchSize: m, inputChannelCount: n, outputChannelCount: k },
    { dy, filter, dx },
  ) {
    multiplyMatrices(context, { mode: GemmMode.transposeB, m, n, k, a: dy, b: filter, c: dx });
    return true;
  },

  computeFilterGradient(
    context,
    { batchSize: k, inputChannelCount: m, outputChannelCount: n },
    { x, dy, dFilter },
  ) {
    multiplyMatrices(context, { mode: GemmMode.transposeA, m, n, k, a: x, b: dy, c: dFilter });
  },
};
