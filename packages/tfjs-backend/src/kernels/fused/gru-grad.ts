import { GRU_GATE_COUNT } from '@mi/tfjs-common';
import { computeRecurrenceGradient } from '../../compute/recurrence';
import { defineFusedKernel } from '../../runtime/define-kernel';

export const gruGradKernel = defineFusedKernel('MiGruGrad', (context, inputs, { reverse }) =>
  computeRecurrenceGradient(context, GRU_GATE_COUNT, inputs, reverse),
);
