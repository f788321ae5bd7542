import { clamp, sum } from '@mi/core';

/** The number of input samples on each side that contribute to an interpolated one. */
export const LANCZOS_RADIUS = 8;

function evaluateLanczosKernel(distance: number): number {
  const angle = Math.PI * distance;
  return distance === 0
    ? 1
    : (LANCZOS_RADIUS * Math.sin(angle) * Math.sin(angle / LANCZOS_RADIUS)) / angle ** 2;
}

function computeGcd(a: number, b: number): number {
  return b === 0 ? a : computeGcd(b, a % b);
}

/** Fills `output` with `input` at a higher rate: by Lanczos interpolation if `isWaveform`, and otherwise by zero-order hold. */
export function upsampleSignal(input: Float64Array, output: Float64Array, isWaveform: boolean): void {
  // Polyphase form: the weights of each phase are computed once.
  const divisor = computeGcd(input.length, output.length);
  const phaseCount = output.length / divisor;
  const inputStep = input.length / divisor;

  const weights = new Float64Array(2 * LANCZOS_RADIUS);
  for (let phase = 0; phase < phaseCount; phase++) {
    const position = (phase * inputStep) / phaseCount;
    let inputIndex = Math.floor(position);
    if (!isWaveform || position === inputIndex) {
      for (let index = phase; index < output.length; index += phaseCount, inputIndex += inputStep) {
        output[index] = input[inputIndex];
      }
      continue;
    }
    for (let tap = 0; tap < weights.length; tap++) {
      weights[tap] = evaluateLanczosKernel(inputIndex + tap + 1 - LANCZOS_RADIUS - position);
    }
    const weightSum = sum(weights);
    for (let index = phase; index < output.length; index += phaseCount, inputIndex += inputStep) {
      let value = 0;
      for (let tap = 0; tap < weights.length; tap++) {
        value += weights[tap] * input[clamp(inputIndex + tap + 1 - LANCZOS_RADIUS, 0, input.length - 1)];
      }
      output[index] = value / weightSum;
    }
  }
}
