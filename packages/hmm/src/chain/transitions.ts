import { type Array1d, type Array2d, type Array3d, getShape, type Random, rule } from '@mi/core';
import { ProbabilityTable, readArrayOfShape } from '@mi/gmm/em';
import { Lattice } from './lattice';
import { PackedChain } from './packed-chain';
import { createMinDurationsRule, expandMinDurations, MAX_STATE_COUNT } from './topology';

/** The hidden process of a model. Every model of this package is one. */
export interface MarkovChain {
  /** The probability of each state at the first frame, [states]. */
  readonly start: Array1d;
  /** The probability of a transition from a row's state to a column's, [states, states]. */
  readonly transitions: Array2d;
  /**
   * The minimum number of consecutive frames in a state, for all states or per state. `transitions` apply once a state
   * has lasted that long. The end of a sequence may truncate its last state. The default is 1.
   */
  readonly minDurations?: number | readonly number[];
}

/** The immutable transition part of a model: start and transition probabilities, durations and input coefficients. */
export class Transitions {
  readonly stateCount: number;
  readonly inputCount: number;
  readonly chain: PackedChain;
  /** Per allowed transition: its log-probability where all inputs are 0, then one coefficient per input. */
  readonly edgeCoefficients: Float64Array;
  /** The first edge that leaves each state, then the number of allowed transitions. */
  readonly stateEdgeStarts: number[] = [0];

  /** @param coefficients The effect of each input on each transition's logit, [stateCount, stateCount, inputCount]. */
  constructor(
    readonly lattice: Lattice,
    readonly start: ProbabilityTable,
    readonly matrix: ProbabilityTable,
    readonly coefficients: Float64Array,
  ) {
    const { stateCount, transitionIndices, firstNodes } = lattice;
    const inputCount = coefficients.length / stateCount ** 2;
    const nodeStart = new Array<number>(lattice.nodeCount).fill(0);
    for (let state = 0, edge = 0; state < stateCount; state++) {
      nodeStart[firstNodes[state]] = start.values[state];
      while (transitionIndices[edge] < (state + 1) * stateCount) edge++;
      this.stateEdgeStarts.push(edge);
    }
    this.stateCount = stateCount;
    this.inputCount = inputCount;
    this.chain = new PackedChain(lattice, nodeStart, matrix.values);
    this.edgeCoefficients = new Float64Array(inputCount && transitionIndices.length * (1 + inputCount));
    for (let edge = 0; inputCount > 0 && edge < transitionIndices.length; edge++) {
      const index = transitionIndices[edge];
      const offset = edge * (1 + inputCount);
      this.edgeCoefficients[offset] = Math.log(matrix.values[index]);
      this.edgeCoefficients.set(
        coefficients.subarray(index * inputCount, (index + 1) * inputCount),
        offset + 1,
      );
    }
  }

  /**
   * Validates and copies public parameters.
   *
   * @param inputCount The length of the last axis of `transitionCoefficients`, which default to 0.
   * @throws `SHAPE_MISMATCH`; `INVALID_INPUT` for rows that are not probabilities or more than 2,048 states.
   */
  static read(
    functionName: string,
    chain: MarkovChain & { transitionCoefficients?: Array3d },
    inputCount = 0,
  ): Transitions {
    const { start, transitions, minDurations, transitionCoefficients } = rule
      .required<typeof chain>()
      .check(functionName, 'chain', chain);
    const [stateCount] = getShape(start);
    rule.integer({ min: 1, max: MAX_STATE_COUNT }).check(functionName, 'the length of start', stateCount);
    const startTable = ProbabilityTable.read(functionName, 'start', start, [stateCount]);
    const matrix = ProbabilityTable.read(functionName, 'transitions', transitions, [stateCount, stateCount]);
    const durations = createMinDurationsRule().optional().check(functionName, 'minDurations', minDurations);
    const coefficients = transitionCoefficients
      ? readArrayOfShape(functionName, 'transitionCoefficients', transitionCoefficients, [
          stateCount,
          stateCount,
          inputCount,
        ])
      : new Float64Array(stateCount ** 2 * inputCount);
    const lattice = Lattice.fromMatrix(
      matrix.values,
      expandMinDurations(functionName, stateCount, durations),
    );
    return new Transitions(lattice, startTable, matrix, coefficients);
  }

  /** Whether no transition leads to a lower state. */
  get isLeftToRight(): boolean {
    const { stateCount } = this;
    return this.lattice.transitionIndices.every(
      (index) => index % stateCount >= Math.floor(index / stateCount),
    );
  }

  /**
   * Draws a state sequence.
   *
   * @param edgeProbabilities The probabilities of the allowed transitions into each frame, if inputs drive them.
   */
  samplePath(frameCount: number, random: Random, edgeProbabilities?: Float64Array): number[] {
    const { stateCount, stateEdgeStarts } = this;
    const { transitionIndices, minDurations } = this.lattice;
    const table =
      edgeProbabilities ?? Float64Array.from(transitionIndices, (index) => this.matrix.values[index]);
    const path = [random.sampleIndex(this.start.values)];
    for (let frame = 1, state = path[0], duration = 1; frame < frameCount; frame++, duration++) {
      if (duration >= minDurations[state]) {
        const offset = edgeProbabilities ? frame * transitionIndices.length : 0;
        const [firstEdge, endEdge] = [stateEdgeStarts[state], stateEdgeStarts[state + 1]];
        const edge = firstEdge + random.sampleIndex(table.subarray(offset + firstEdge, offset + endEdge));
        state = transitionIndices[edge] % stateCount;
        if (state !== path[frame - 1]) duration = 0;
      }
      path.push(state);
    }
    return path;
  }
}
