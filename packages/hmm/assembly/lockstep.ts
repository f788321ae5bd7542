// The forward recursion on four sequences at once, one per vector lane, for a dense chain. It needs no horizontal
// operations and reuses each transition four times. It performs the operations of forward.ts in the same order, so its
// results are identical. A row holds four values per state.
import { gatherF64x2, loadF64, toF64Bytes } from '../../gmm/assembly/memory';
import { expF64x2, logF64x2 } from '../../kernels/assembly/math-f64';
import { multiplyAddF64x2, storeF64x8 } from '../../kernels/assembly/simd';
import { Chain, getPaddedRowBytes } from './chain';
import { FILTERED_UNDERFLOW_THRESHOLD } from './forward';
import { PANEL_ROW_BYTES } from './panel-matrix';

export const LOCKSTEP_SEQUENCES = 4;
const STATE_BYTES: usize = 32;

/** Returns the size of the filtered row, and of the scratch memory of `runLockstepForwardPass`. */
// @inline
export function getLockstepRowBytes(chain: Chain): usize {
  return LOCKSTEP_SEQUENCES * getPaddedRowBytes(chain);
}

/** Stores, or with `accumulates` adds, the contribution of every other source state to four target states. */
// @inline
function multiplyAlternateRows(
  sources: usize,
  sourcesEnd: usize,
  transitions: usize,
  accumulates: bool,
  targets: usize,
): void {
  let low0 = f64x2.splat(0);
  let high0 = low0;
  let low1 = low0;
  let high1 = low0;
  let low2 = low0;
  let high2 = low0;
  let low3 = low0;
  let high3 = low0;
  for (
    let source = sources, row = transitions;
    source < sourcesEnd;
    source += 2 * STATE_BYTES, row += 2 * PANEL_ROW_BYTES
  ) {
    const low = v128.load(source);
    const high = v128.load(source, 16);
    const transition0 = v128.load64_splat(row);
    low0 = multiplyAddF64x2(low, transition0, low0);
    high0 = multiplyAddF64x2(high, transition0, high0);
    const transition1 = v128.load64_splat(row, 8);
    low1 = multiplyAddF64x2(low, transition1, low1);
    high1 = multiplyAddF64x2(high, transition1, high1);
    const transition2 = v128.load64_splat(row, 16);
    low2 = multiplyAddF64x2(low, transition2, low2);
    high2 = multiplyAddF64x2(high, transition2, high2);
    const transition3 = v128.load64_splat(row, 24);
    low3 = multiplyAddF64x2(low, transition3, low3);
    high3 = multiplyAddF64x2(high, transition3, high3);
  }
  storeOrAdd(targets, accumulates, low0, high0, low1, high1);
  storeOrAdd(targets + 2 * STATE_BYTES, accumulates, low2, high2, low3, high3);
}

// @inline
function storeOrAdd(target: usize, accumulates: bool, a: v128, b: v128, c: v128, d: v128): void {
  if (accumulates)
    storeF64x8(
      target,
      f64x2.add(v128.load(target), a),
      f64x2.add(v128.load(target, 16), b),
      f64x2.add(v128.load(target, 32), c),
      f64x2.add(v128.load(target, 48), d),
    );
  else storeF64x8(target, a, b, c, d);
}

// @inline
function predictRow(chain: Chain, filtered: usize, predicted: usize): void {
  const filteredEnd = filtered + STATE_BYTES * chain.stateCount;
  const panelBytes = PANEL_ROW_BYTES * chain.rowLength;
  for (let target = 0; target < chain.stateCount; target += 4) {
    const transitions = chain.incoming.values + panelBytes * (target >> 3) + toF64Bytes(target & 7);
    const targets = predicted + STATE_BYTES * target;
    multiplyAlternateRows(filtered, filteredEnd, transitions, false, targets);
    multiplyAlternateRows(filtered + STATE_BYTES, filteredEnd, transitions + PANEL_ROW_BYTES, true, targets);
  }
}

/** Applies Bayes' rule in two lanes, whose log-likelihoods are at `firstRow` and `secondRow`. Returns the log normalizers. */
// @inline
function updateLanes(
  firstRow: usize,
  secondRow: usize,
  stateCount: i32,
  predicted: usize,
  filtered: usize,
): v128 {
  const rowBytes = STATE_BYTES * stateCount;
  // A finite shift gives an impossible frame a normalizer of 0 instead of NaN.
  let shift = f64x2.splat(-F64.MAX_VALUE);
  for (let offset: usize = 0; offset < rowBytes; offset += STATE_BYTES) {
    const logLikelihoods = gatherF64x2(firstRow + (offset >> 2), secondRow + (offset >> 2));
    v128.store(filtered + offset, logLikelihoods);
    shift = f64x2.pmax(shift, logLikelihoods);
  }
  // The even and odd states are summed separately, as the two lanes of forward.ts do.
  let total = f64x2.splat(0);
  let otherTotal = total;
  for (let offset: usize = 0; offset < rowBytes; offset += STATE_BYTES) {
    const joint = f64x2.mul(
      expF64x2(f64x2.sub(v128.load(filtered + offset), shift)),
      v128.load(predicted + offset),
    );
    v128.store(filtered + offset, joint);
    const sum = f64x2.add(total, joint);
    total = otherTotal;
    otherTotal = sum;
  }
  total = f64x2.add(total, otherTotal);
  const inverse = f64x2.div(f64x2.splat(1), total);
  const threshold = f64x2.splat(FILTERED_UNDERFLOW_THRESHOLD);
  for (let offset: usize = 0; offset < rowBytes; offset += STATE_BYTES) {
    const probabilities = f64x2.mul(v128.load(filtered + offset), inverse);
    v128.store(filtered + offset, v128.and(probabilities, f64x2.ge(probabilities, threshold)));
  }
  return f64x2.add(shift, logF64x2(total));
}

/**
 * Advances four sequences by `frameCount` frames, and adds to their four `logLikelihoods`.
 *
 * @param tables Four tables of ln P(frame | state), `tableStride` bytes apart.
 * @param filtered The row before the first frame, unless `isFirstBlock`. It receives that of the last frame.
 */
export function runLockstepForwardPass(
  chain: Chain,
  tables: usize,
  tableStride: usize,
  frameCount: i32,
  isFirstBlock: bool,
  filtered: usize,
  logLikelihoods: usize,
  scratch: usize,
): void {
  const stateCount = chain.stateCount;
  const predicted = scratch;
  for (let frame = 0, row = tables; frame < frameCount; frame++, row += toF64Bytes(stateCount)) {
    if (frame > 0 || !isFirstBlock) predictRow(chain, filtered, predicted);
    else
      for (let state = 0; state < stateCount; state++) {
        const start = f64x2.splat(loadF64(chain.start, state));
        v128.store(predicted + STATE_BYTES * state, start);
        v128.store(predicted + STATE_BYTES * state, start, 16);
      }
    for (let lane: usize = 0, firstRow = row; lane < STATE_BYTES; lane += 16, firstRow += 2 * tableStride) {
      const logNormalizers = updateLanes(
        firstRow,
        firstRow + tableStride,
        stateCount,
        predicted + lane,
        filtered + lane,
      );
      v128.store(logLikelihoods + lane, f64x2.add(v128.load(logLikelihoods + lane), logNormalizers));
    }
  }
}
