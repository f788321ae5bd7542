import { arithmeticKernels } from './arithmetic';
import { attentionKernels } from './attention';
import { clipKernels } from './clips';
import { convolutionKernels } from './convolution';
import { crossEntropyKernels } from './cross-entropy';
import { dropoutKernels } from './dropout';
import type { KernelTable } from './kernel';
import { layoutKernels } from './layout';
import { matMulKernels } from './mat-mul';
import { normalizationKernels } from './normalization';
import { poolingKernels } from './pooling';
import { recurrenceKernels } from './recurrence';
import { reductionKernels } from './reduction';
import { updateKernels } from './updates';

/** All kernels that this package implements. The others come from the stock WebGPU backend. */
export const kernels = {
  ...arithmeticKernels,
  ...attentionKernels,
  ...clipKernels,
  ...convolutionKernels,
  ...crossEntropyKernels,
  ...dropoutKernels,
  ...layoutKernels,
  ...matMulKernels,
  ...normalizationKernels,
  ...poolingKernels,
  ...recurrenceKernels,
  ...reductionKernels,
  ...updateKernels,
} as KernelTable;
