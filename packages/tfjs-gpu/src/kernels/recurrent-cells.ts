// PyTorch's LSTM and GRU cells, as WGSL for one unit of one example at one time step.
import { GRU_GATE_COUNT, LSTM_GATE_COUNT } from '@mi/tfjs-common';

/** The values that the forward pass keeps per unit: the previous hidden state, four gates, and the LSTM's cell. */
export const CACHE_ROW_COUNT = 6;

/**
 * Statements in which `getCacheIndex(position, row, unit)` and `getGateIndex(position, gate, unit)` locate values.
 * `position` is the current example and step, and `previousPosition` the step that the forward pass runs before it.
 */
export interface RecurrentCell {
  name: 'MiLstm' | 'MiGru';
  gateCount: number;
  /** Whether the gradient of the hidden projection differs from that of the input projection. */
  hasHiddenGradient: boolean;
  /** Defines `hidden` from `fromInput`, `fromHidden` (both `vec4f`, by gate) and `previousHidden`, and fills the cache. */
  forward: string;
  /**
   * From `dHidden`, `cached` (rows 1 to 4) and `carried`, defines `dFromInput`, `dFromHidden`, and `dCarried`, which is
   * the gradient that reaches the previous step without passing the recurrent weights.
   */
  backward: string;
}

export const LSTM_CELL: RecurrentCell = {
  name: 'MiLstm',
  gateCount: LSTM_GATE_COUNT,
  hasHiddenGradient: false,
  forward: `
    let sums = fromInput + fromHidden;
    let cached = vec4f(computeSigmoid(sums.x), computeSigmoid(sums.y), computeTanh(sums.z), computeSigmoid(sums.w));
    var cell = cached.x * cached.z;
    if (hasPrevious) { cell += cached.y * cache[getCacheIndex(previousPosition, 5, unit)]; }
    cache[getCacheIndex(position, 5, unit)] = cell;
    let hidden = cached.w * computeTanh(cell);`,
  backward: `
    var previousCell = 0.0;
    if (hasPrevious) { previousCell = cache[getCacheIndex(previousPosition, 5, unit)]; }
    let cellActivation = computeTanh(cache[getCacheIndex(position, 5, unit)]);
    let dCell = carried + dHidden * cached.w * (1.0 - cellActivation * cellActivation);
    var derivatives = cached * (1.0 - cached);
    derivatives.z = 1.0 - cached.z * cached.z;
    let dFromInput = derivatives * vec4f(dCell * vec3f(cached.z, previousCell, cached.x), dHidden * cellActivation);
    let dCarried = dCell * cached.y;`,
};

export const GRU_CELL: RecurrentCell = {
  name: 'MiGru',
  gateCount: GRU_GATE_COUNT,
  hasHiddenGradient: true,
  forward: `
    let reset = computeSigmoid(fromInput.x + fromHidden.x);
    let update = computeSigmoid(fromInput.y + fromHidden.y);
    let candidate = computeTanh(fromInput.z + reset * fromHidden.z);
    let cached = vec4f(reset, update, candidate, fromHidden.z);
    cache[getCacheIndex(position, 5, unit)] = 0.0;
    let hidden = candidate + update * (previousHidden - candidate);`,
  backward: `
    let dState = dHidden + carried;
    let dCandidate = dState * (1.0 - cached.y) * (1.0 - cached.z * cached.z);
    let dReset = dCandidate * cached.w * cached.x * (1.0 - cached.x);
    let dUpdate = dState * (cache[getCacheIndex(position, 0, unit)] - cached.z) * cached.y * (1.0 - cached.y);
    let dFromInput = vec3f(dReset, dUpdate, dCandidate);
    let dFromHidden = vec3f(dReset, dUpdate, dCandidate * cached.x);
    let dCarried = dState * cached.y;`,
};
