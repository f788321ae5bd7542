// Joins several models into one chain by concatenating their states.
import { MiError } from '@mi/core';
import { ProbabilityTable } from '@mi/gmm/em';
import { Lattice } from '../chain/lattice';
import { expandMinDurations, MAX_STATE_COUNT } from '../chain/topology';
import { Transitions } from '../chain/transitions';
import type { FrameFormat } from '../frames/read-frames';
import { type Evidence, type EvidenceReader, ModelEvidenceReader } from '../inference/evidence';
import type { HmmParameters } from '../models/parameters';

/** One model of a {@link Composition}. */
export interface ComposedModel {
  parameters: HmmParameters;
  /** The probability that a segment is of this model. */
  entryProbability: number;
  /** The probability that the segment ends after a frame, in each state whose minimum duration has passed. */
  exitProbabilities: readonly number[];
}

/**
 * The chain of consecutive segments, each from one model. From a state, it either follows that model's transitions, or
 * exits and starts a segment of any model, including the same one.
 */
export class Composition {
  readonly transitions: Transitions;
  /** The index of the model of each state. */
  readonly stateModels: number[];
  /** The number of per-frame edge probabilities, which is 0 unless inputs drive a model's transitions. */
  readonly variableEdgeCount: number;
  /** The first state of each model. */
  readonly #stateOffsets: number[];
  readonly #exitProbabilities: number[];
  /** The probability that a new segment starts in each state. */
  readonly #entryProbabilities: Float64Array;

  /** @throws `LIMIT_EXCEEDED` for more than 2,048 states in total. */
  constructor(
    functionName: string,
    readonly models: readonly ComposedModel[],
  ) {
    this.stateModels = models.flatMap(({ exitProbabilities }, model) => exitProbabilities.map(() => model));
    const stateCount = this.stateModels.length;
    if (stateCount > MAX_STATE_COUNT) {
      const message = `the models must have at most ${MAX_STATE_COUNT} states in total, got ${stateCount}`;
      throw new MiError('LIMIT_EXCEEDED', functionName, message);
    }
    this.#stateOffsets = models.map((_, model) => this.stateModels.indexOf(model));
    this.#exitProbabilities = models.flatMap(({ exitProbabilities }) => exitProbabilities);
    this.#entryProbabilities = Float64Array.from(
      models.flatMap(({ parameters, entryProbability }) =>
        Array.from(parameters.transitions.start.values, (start) => entryProbability * start),
      ),
    );
    const matrix = new Float64Array(stateCount ** 2).map((_, index) => {
      const [from, to] = [Math.floor(index / stateCount), index % stateCount];
      return this.#getContinuationProbability(from, to) + this.#getRestartProbability(from, to);
    });
    const minDurations = models.flatMap(({ parameters }) => parameters.transitions.lattice.minDurations);
    const lattice = Lattice.fromMatrix(matrix, expandMinDurations(functionName, stateCount, minDurations));
    this.transitions = new Transitions(
      lattice,
      new ProbabilityTable(this.#entryProbabilities, [stateCount]),
      new ProbabilityTable(matrix, [stateCount, stateCount]),
      new Float64Array(0),
    );
    const hasInputs = models.some(({ parameters }) => parameters.variableEdgeCount > 0);
    this.variableEdgeCount = hasInputs ? lattice.transitionIndices.length : 0;
  }

  /** Returns whether a transition more probably starts a new segment than it continues one. */
  isSegmentBoundary(from: number, to: number): boolean {
    if (this.stateModels[from] !== this.stateModels[to]) return true;
    return from !== to && this.#getRestartProbability(from, to) > this.#getContinuationProbability(from, to);
  }

  /** Returns a reader that computes each model's evidence and joins it. */
  createReader(format: FrameFormat): EvidenceReader {
    const readers = this.models.map(({ parameters }) => new ModelEvidenceReader(parameters, format));
    const joinEdges = this.variableEdgeCount > 0 ? this.#createEdgeJoiner() : undefined;
    const frameTable = new Float64Array(this.stateModels.length);
    const joinEvidence = (parts: Evidence[]): Evidence => {
      const frameCount = parts[0].logLikelihoods.length / this.models[0].exitProbabilities.length;
      const logLikelihoods = frameCount === 1 ? frameTable : new Float64Array(frameCount * frameTable.length);
      for (let frame = 0, targetIndex = 0; frame < frameCount; frame++) {
        for (const { logLikelihoods: table } of parts) {
          const stateCount = table.length / frameCount;
          for (let state = 0; state < stateCount; state++)
            logLikelihoods[targetIndex++] = table[frame * stateCount + state];
        }
      }
      return { logLikelihoods, edgeProbabilities: joinEdges?.(parts, frameCount) };
    };
    return {
      format,
      readFrame: (functionName, frame) =>
        joinEvidence(readers.map((reader) => reader.readFrame(functionName, frame))),
      readSequence: (functionName, frames) =>
        joinEvidence(readers.map((reader) => reader.readSequence(functionName, frames))),
      reset() {
        for (const reader of readers) reader.reset();
      },
    };
  }

  /** Returns the function from the models' per-frame edge probabilities to those of the joined chain. */
  #createEdgeJoiner(): (parts: Evidence[], frameCount: number) => Float64Array {
    const { stateCount, lattice, matrix } = this.transitions;
    const edges = Array.from(lattice.transitionIndices, (index) => {
      const [from, to] = [Math.floor(index / stateCount), index % stateCount];
      const model = this.stateModels[from];
      const { transitions, variableEdgeCount } = this.models[model].parameters;
      const isVariable = variableEdgeCount > 0 && this.#getContinuationProbability(from, to) > 0;
      const firstEdge = transitions.stateEdgeStarts[from - this.#stateOffsets[model]];
      return {
        model,
        modelEdge: isVariable
          ? transitions.lattice.transitionIndices.indexOf(this.#toModelIndex(from, to), firstEdge)
          : -1,
        modelEdgeCount: variableEdgeCount,
        constant: isVariable ? this.#getRestartProbability(from, to) : matrix.values[index],
        factor: 1 - this.#exitProbabilities[from],
      };
    });
    return (parts, frameCount) => {
      const table = new Float64Array(frameCount * edges.length);
      for (let frame = 0, targetIndex = 0; frame < frameCount; frame++) {
        for (const { model, modelEdge, modelEdgeCount, constant, factor } of edges) {
          const modelTable = modelEdge >= 0 && parts[model].edgeProbabilities;
          table[targetIndex++] = modelTable
            ? constant + factor * modelTable[frame * modelEdgeCount + modelEdge]
            : constant;
        }
      }
      return table;
    };
  }

  /** Maps a transition within one model to its index in that model's matrix. */
  #toModelIndex(from: number, to: number): number {
    const model = this.stateModels[from];
    const offset = this.#stateOffsets[model];
    return (from - offset) * this.models[model].exitProbabilities.length + to - offset;
  }

  #getContinuationProbability(from: number, to: number): number {
    if (this.stateModels[from] !== this.stateModels[to]) return 0;
    const { matrix } = this.models[this.stateModels[from]].parameters.transitions;
    return (1 - this.#exitProbabilities[from]) * matrix.values[this.#toModelIndex(from, to)];
  }

  #getRestartProbability(from: number, to: number): number {
    return this.#exitProbabilities[from] * this.#entryProbabilities[to];
  }
}
