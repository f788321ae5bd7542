import { computeBatchNorm } from '../../compute/batch-norm';
import { defineFusedKernel } from '../../runtime/define-kernel';

export const batchNormKernel = defineFusedKernel('MiBatchNorm', computeBatchNorm);
