import { multiplyAddF64x2, sumLanesF64x2 } from '../../kernels/assembly/simd';
import { subtractFromRow, toByteCount } from './rows';

/**
 * Resamples rows by up / down. `phases` is [up, width]: for each phase, the weights of the `width` samples
 * around an output's time, where `width` is a multiple of 4. A row's first value is its
 * mean, which is subtracted before filtering and added back afterwards.
 */
export function resamplePolyphase(
  begin: i32,
  end: i32,
  _threadIndex: i32,
  input: usize,
  output: usize,
  stride: i32,
  outputLength: i32,
  up: i32,
  down: i32,
  phases: usize,
  width: i32,
): void {
  const integerStep = toByteCount(down / up);
  const phaseStep = down % up;
  for (let row = begin; row < end; row++) {
    const rowMean = load<f64>(input + row * toByteCount(stride));
    let source = input + row * toByteCount(stride) + 8;
    subtractFromRow(source, stride - 1, rowMean);
    for (let sample = 0, phase = 0; sample < outputLength; sample++) {
      const weights = phases + toByteCount(phase * width);
      let sum0 = f64x2.splat(0);
      let sum1 = sum0;
      for (let offset: usize = 0; offset < toByteCount(width); offset += 32) {
        sum0 = multiplyAddF64x2(v128.load(source + offset), v128.load(weights + offset), sum0);
        sum1 = multiplyAddF64x2(v128.load(source + offset, 16), v128.load(weights + offset, 16), sum1);
      }
      store<f64>(
        output + row * toByteCount(outputLength) + toByteCount(sample),
        sumLanesF64x2(f64x2.add(sum0, sum1)) + rowMean,
      );
      source += integerStep;
      phase += phaseStep;
      if (phase >= up) {
        phase -= up;
        source += 8;
      }
    }
  }
}
