import { GRU_GATE_COUNT } from '@mi/tfjs-common';
import { computeRecurrence } from '../../compute/recurrence';
import { defineFusedKernel } from '../../runtime/define-kernel';

export const gruKernel = defineFusedKernel('MiGru', (context, inputs, { reverse }) =>
  computeRecurrence(context, GRU_GATE_COUNT, inputs, reverse),
);
