import { LSTM_GATE_COUNT } from '@mi/tfjs-common';
import { computeRecurrenceGradient } from '../../compute/recurrence';
import { defineFusedKernel } from '../../runtime/define-kernel';

export const lstmGradKernel = defineFusedKernel('MiLstmGrad', (context, inputs, { reverse }) => {
  const [dGates, dRecurrent] = computeRecurrenceGradient(context, LSTM_GATE_COUNT, inputs, reverse);
  return [dGates, dRecurrent];
});
