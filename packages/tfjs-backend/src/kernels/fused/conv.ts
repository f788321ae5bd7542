import { computeConvInfo } from '@mi/tfjs-common';
import { computeConvolution } from '../../compute/convolution';
import { createGeometry } from '../../compute/geometry';
import { defineFusedKernel } from '../../runtime/define-kernel';

export const convKernel = defineFusedKernel(
  'MiConv',
  (context, { x, filter, bias, residual }, attributes) => {
    const info = computeConvInfo(context.kernelName, x.shape, filter.shape, attributes);
    context.assertShapes({ bias }, [info.outputChannelCount]);
    context.assertShapes({ residual }, info.outputShape);
    const y = context.createOutput(info.outputShape);
    computeConvolution(context, createGeometry(info), {
      x: context.getAddress(x),
      filter: context.getAddress(filter),
      y: y.address,
      epilogue: {
        bias: context.getAddress(bias),
        residual: context.getAddress(residual),
        relu: attributes.relu,
      },
      constantTensor: attributes.constantFilter ? filter : undefined,
    });
    return y;
  },
);
