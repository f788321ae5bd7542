// Zero-phase FIR filtering by overlap-save, eight blocks per transform.
// A row is `blocksPerRow` hops long in the output, and `halfLength` samples longer at each end in the input.
import { HALF_OFFSET, POINT_BYTES } from './butterflies';
import { deinterleaveRows, getFftSize, interleaveRows, runForwardFft, runWeightedInverseFft } from './fft';
import { toByteCount } from './rows';

/** Returns the input address of `block`, clamped to the last block, which pads the last group to eight. */
// @inline
function getBlockAddress(
  input: usize,
  block: i32,
  blockCount: i32,
  blocksPerRow: i32,
  hop: i32,
  halfLength: i32,
): usize {
  const index = min(block, blockCount - 1);
  return input + toByteCount(index * hop + (index / blocksPerRow) * 2 * halfLength);
}

/** Transforms the eight blocks of `group` into `spectrum`. */
export function transformGroup(
  input: usize,
  group: i32,
  blockCount: i32,
  blocksPerRow: i32,
  halfLength: i32,
  plan: usize,
  spectrum: usize,
): void {
  const hop = getFftSize(plan) - 2 * halfLength;
  for (let half = 0; half < 2; half++) {
    const block = 8 * group + 4 * half;
    interleaveRows(
      spectrum + HALF_OFFSET * half,
      getFftSize(plan),
      getBlockAddress(input, block, blockCount, blocksPerRow, hop, halfLength),
      getBlockAddress(input, block + 1, blockCount, blocksPerRow, hop, halfLength),
      getBlockAddress(input, block + 2, blockCount, blocksPerRow, hop, halfLength),
      getBlockAddress(input, block + 3, blockCount, blocksPerRow, hop, halfLength),
    );
  }
  runForwardFft(spectrum, plan);
}

/** Multiplies `spectrum` by `gains` and writes the eight filtered blocks of `group`. `points` may alias `spectrum`. */
export function filterGroup(
  spectrum: usize,
  gains: usize,
  points: usize,
  output: usize,
  group: i32,
  blockCount: i32,
  halfLength: i32,
  plan: usize,
): void {
  const fftSize = getFftSize(plan);
  runWeightedInverseFft(spectrum, gains, points, plan);
  const hop = fftSize - 2 * halfLength;
  for (let block = 8 * group, half: usize = 0; half < 2 && block < blockCount; half++, block += 4) {
    deinterleaveRows(
      points + halfLength * POINT_BYTES + HALF_OFFSET * half,
      hop,
      output + toByteCount(block * hop),
      output + toByteCount(min(block + 1, blockCount - 1) * hop),
      output + toByteCount(min(block + 2, blockCount - 1) * hop),
      output + toByteCount(min(block + 3, blockCount - 1) * hop),
    );
  }
}

/** Filters groups `begin` to `end` - 1, of eight blocks each. `scratch` holds one transform per thread. */
export function filterFirBlocks(
  begin: i32,
  end: i32,
  threadIndex: i32,
  input: usize,
  output: usize,
  blockCount: i32,
  blocksPerRow: i32,
  halfLength: i32,
  plan: usize,
  gains: usize,
  scratch: usize,
): void {
  const points = scratch + threadIndex * getFftSize(plan) * POINT_BYTES;
  for (let group = begin; group < end; group++) {
    transformGroup(input, group, blockCount, blocksPerRow, halfLength, plan, points);
    filterGroup(points, gains, points, output, group, blockCount, halfLength, plan);
  }
}
