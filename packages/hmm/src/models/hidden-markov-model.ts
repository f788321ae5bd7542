import {
  type Array1d,
  type Array2d,
  type Checked,
  createSeedRule,
  type Envelope,
  MiError,
  type NdArray,
  Random,
  type Rules,
  range,
  readOptions,
  readSaved,
  rule,
  type StridedArray,
  sum,
  toDense,
  toNdArray,
} from '@mi/core';
import type { FitReport } from '@mi/gmm';
import { emRules, rejectOptions } from '@mi/gmm/em';
import type { Emissions } from '../emissions/emissions';
import { type FrameFormat, readSequence } from '../frames/read-frames';
import { computeEvidence, type Evidence, ModelEvidenceReader } from '../inference/evidence';
import {
  type BackwardResult,
  type FilterResult,
  type ForwardResult,
  runBackward,
  runFilter,
  runForward,
  runSmooth,
  runViterbi,
  type SmoothResult,
  type ViterbiResult,
} from '../inference/recursions';
import { scoreSequence, scoreSequences } from '../inference/score';
import { HmmStream, type StreamOptions } from '../inference/stream';
import type { ThreadOptions } from '../training/options';
import type { ModelDefinition } from './model-definition';
import type { HmmParameters } from './parameters';

/** The options of a model's `sample`. */
export interface SampleOptions {
  /** The default is 1. */
  seed?: number;
  /** The values of the input columns, in ascending column order, [count, inputs]. A model with inputs requires them. */
  inputs?: Array2d;
}

/** The options of a model's `predictNext`. */
export interface PredictNextOptions {
  /** The next frame's values of the input columns, in ascending column order. By default they keep their last values. */
  inputs?: Array1d;
}

const MAX_SAMPLE_COUNT = 1e8;

function readThreadCount(functionName: string, options: unknown): number | undefined {
  return options === undefined
    ? undefined
    : readOptions(functionName, options, { threads: emRules.createThreadsRule() }).threads;
}

/** Returns the mean of the rows of `table`, [states, columns], weighted by the states' `probabilities`. */
export function averageOverStates(probabilities: readonly number[], table: Float64Array): number[] {
  const columnCount = table.length / probabilities.length;
  return range(columnCount).map((column) =>
    sum(probabilities.map((probability, state) => probability * table[state * columnCount + column])),
  );
}

/**
 * The inference that all models share, whatever they emit. A model is immutable and holds no resources.
 *
 * NaN in a sequence is a missing value. Methods throw `INSUFFICIENT_DATA` for an empty sequence, `SHAPE_MISMATCH` for
 * frames of another size, and `NON_FINITE` for an infinite value. Those that return state probabilities or paths throw
 * `INVALID_INPUT` for a sequence of probability 0.
 */
export abstract class HiddenMarkovModel<
  Frame,
  Sequence,
  Part extends Emissions = Emissions,
  Saved extends Envelope = Envelope,
> {
  readonly #definition: ModelDefinition<Part, Saved>;
  readonly #className: string;
  readonly #logLikelihoodName: string;
  readonly #parameters: HmmParameters<Part>;
  readonly #format: FrameFormat;
  #report?: FitReport;

  /** @hidden */
  protected constructor(
    definition: ModelDefinition<Part, Saved>,
    parameters: HmmParameters<Part>,
    format: FrameFormat,
  ) {
    this.#definition = definition;
    this.#className = definition.className;
    this.#logLikelihoodName = `${definition.className}.logLikelihood`;
    this.#parameters = parameters;
    this.#format = format;
  }

  /**
   * Returns the internal representation of `model`, for the classes of this package that combine models.
   * @hidden
   */
  static getInternals<Part extends Emissions>(
    model: HiddenMarkovModel<unknown, unknown, Part>,
  ): { parameters: HmmParameters<Part>; format: FrameFormat } {
    return { parameters: model.#parameters, format: model.#format };
  }

  /**
   * Implements `fromJSON` of the class that `definition` describes.
   * @hidden
   */
  protected static loadSaved<Set extends Rules, Model extends HiddenMarkovModel<unknown, unknown>>(
    { className, envelope, createParameterRules }: ModelDefinition<Emissions, Envelope, Set>,
    json: unknown,
    Model: new (parameters: Checked<Set>) => Model,
  ): Model {
    const rules = { ...(createParameterRules() as Rules), report: emRules.createReportRule() };
    return readSaved(`${className}.fromJSON`, json, envelope, rules, ({ report, ...parameters }) =>
      new Model(parameters as Checked<Set>).withReport(report),
    );
  }

  /** @hidden */
  protected get parameters(): HmmParameters<Part> {
    return this.#parameters;
  }

  /** The outcome of the fit; `undefined` for a model that was constructed from parameters. */
  get report(): FitReport | undefined {
    return structuredClone(this.#report);
  }

  /** The number of states. */
  get states(): number {
    return this.#parameters.transitions.stateCount;
  }

  /** The number of values per frame, including inputs. */
  get dimensions(): number {
    return this.#parameters.encoder.columnCount;
  }

  /** A copy, [states]. */
  get start(): NdArray {
    return this.#parameters.transitions.start.toNdArray();
  }

  /** A copy, [states, states]. With `transitionInputs`, these apply where the inputs equal their `columnCenters`. */
  get transitions(): NdArray {
    return this.#parameters.transitions.matrix.toNdArray();
  }

  /** The minimum duration of each state, in frames. */
  get minDurations(): number[] {
    return [...this.#parameters.transitions.lattice.minDurations];
  }

  /** The columns that drive the transitions. */
  get transitionInputs(): number[] {
    return [...this.#parameters.encoder.transitionInputs];
  }

  /** A copy of each input's effect on each transition's logit, [states, states, transitionInputs.length]. */
  get transitionCoefficients(): NdArray {
    const { coefficients, stateCount, inputCount } = this.#parameters.transitions;
    return toNdArray(coefficients.slice(), [stateCount, stateCount, inputCount]);
  }

  /** The value that is subtracted from each column where it is an input or a lag. A fit uses the median. */
  get columnCenters(): number[] {
    return [...this.#parameters.encoder.columnCenters];
  }

  /** Returns ln P(frame | state), [frames, states]. */
  emissionLogLikelihoods(sequence: Sequence, options?: never): NdArray {
    const { logLikelihoods } = this.#readEvidence('emissionLogLikelihoods', sequence, options);
    return toNdArray(logLikelihoods, [logLikelihoods.length / this.states, this.states]);
  }

  /** Returns ln P(sequence), which is -Infinity if the sequence is impossible. */
  logLikelihood(sequence: Sequence, options?: ThreadOptions): number {
    const functionName = this.#logLikelihoodName;
    return scoreSequence(
      functionName,
      this.#parameters,
      this.#format,
      sequence,
      readThreadCount(functionName, options),
    );
  }

  /** Returns {@link HiddenMarkovModel.logLikelihood} of each sequence. A large job uses several threads. */
  logLikelihoods(sequences: readonly Sequence[] | StridedArray, options?: ThreadOptions): number[] {
    const functionName = `${this.#className}.logLikelihoods`;
    return scoreSequences(
      functionName,
      this.#parameters,
      this.#format,
      sequences,
      readThreadCount(functionName, options),
    );
  }

  /** Runs the forward algorithm. Returns the log-likelihood and `logAlpha`, [frames, states]. */
  forward(sequence: Sequence, options?: never): ForwardResult {
    return runForward(this.#parameters.transitions.chain, this.#readEvidence('forward', sequence, options));
  }

  /** Runs the backward algorithm. Returns `logBeta`, [frames, states]. */
  backward(sequence: Sequence, options?: never): BackwardResult {
    return runBackward(this.#parameters.transitions.chain, this.#readEvidence('backward', sequence, options));
  }

  /** Returns each frame's state `probabilities` given the frames up to it, [frames, states]. */
  filter(sequence: Sequence, options?: never): FilterResult {
    const functionName = `${this.#className}.filter`;
    rejectOptions(functionName, options);
    return this.#filterWithNextRow(functionName, sequence).result;
  }

  /** Returns each frame's state `probabilities` given all frames, [frames, states], and the expected transition counts. */
  smooth(sequence: Sequence, options?: never): SmoothResult {
    return runSmooth(
      `${this.#className}.smooth`,
      this.#parameters.transitions.chain,
      this.#readEvidence('smooth', sequence, options),
    );
  }

  /** Returns the most probable state sequence, by the Viterbi algorithm. */
  decode(sequence: Sequence, options?: never): ViterbiResult {
    return runViterbi(
      `${this.#className}.decode`,
      this.#parameters.transitions.chain,
      this.#readEvidence('decode', sequence, options),
    );
  }

  /**
   * Returns the streaming form of {@link HiddenMarkovModel.filter}.
   *
   * @throws `INVALID_OPTION` unless `lag` is below `window`.
   */
  stream(options?: StreamOptions): HmmStream<Frame, Sequence> {
    const { transitions, variableEdgeCount } = this.#parameters;
    const reader = new ModelEvidenceReader(this.#parameters, this.#format);
    return new HmmStream(`${this.#className}.stream`, transitions.chain, variableEdgeCount, reader, options);
  }

  /** Returns the parameters and the report as plain JSON. */
  toJSON(): Saved {
    const { envelope, serializeParameters } = this.#definition;
    const { report } = this;
    return { ...envelope, ...serializeParameters(this.#parameters), ...(report && { report }) } as Saved;
  }

  /** @hidden */
  protected withReport<Report extends FitReport | undefined>(report: Report): this & { report: Report } {
    this.#report = report;
    return this as this & { report: Report };
  }

  /**
   * Returns the state probabilities and the encoded row of the frame after `sequence`.
   * @hidden
   */
  protected predictNextState(
    sequence: Sequence,
    options: unknown,
  ): { probabilities: number[]; row: Float64Array } {
    const functionName = `${this.#className}.predictNext`;
    const { inputs } = readOptions(functionName, options, { inputs: rule.required().optional() });
    const { result, nextRow } = this.#filterWithNextRow(functionName, sequence, inputs);
    return { probabilities: result.next, row: nextRow };
  }

  /**
   * Returns `count` drawn frames, [count, dimensions], and their states.
   * @hidden
   */
  protected sampleFrames(count: number, options: unknown): { frames: NdArray; path: number[] } {
    const functionName = `${this.#className}.sample`;
    const { transitions, emissions, encoder, variableEdgeCount } = this.#parameters;
    const { columnCount, observedColumns, regressorCount, inputColumns } = encoder;
    rule.integer({ min: 1, max: MAX_SAMPLE_COUNT }).check(functionName, 'count', count);
    const inputsRule = inputColumns.length > 0 ? rule.required() : rule.required().optional();
    const { seed, inputs } = readOptions(functionName, options, {
      seed: createSeedRule(),
      inputs: inputsRule,
    });
    const frames = this.#createInputFrames(functionName, inputs, [count]);
    const random = new Random(seed);
    const evidence =
      variableEdgeCount > 0 ? computeEvidence(this.#parameters, encoder.encodeFrames(frames)) : undefined;
    const path = transitions.samplePath(count, random, evidence?.edgeProbabilities);
    const history = encoder.createHistory();
    const row = new Float64Array(encoder.rowLength);
    for (let frame = 0, offset = 0; frame < count; frame++, offset += columnCount) {
      encoder.writeRow(frames, offset, history, row, 0);
      emissions.sampleFeatures(path[frame], random, row);
      for (let index = 0; index < observedColumns.length; index++)
        frames[offset + observedColumns[index]] = row[regressorCount + index];
      encoder.advanceHistory(frames, offset, history);
    }
    return { frames: toNdArray(frames, [count, columnCount]), path };
  }

  #readEvidence(methodName: string, sequence: Sequence, options: unknown): Evidence {
    const functionName = `${this.#className}.${methodName}`;
    rejectOptions(functionName, options);
    const { data } = readSequence(functionName, 'sequence', sequence, this.#format);
    return computeEvidence(this.#parameters, this.#parameters.encoder.encodeFrames(data));
  }

  #filterWithNextRow(functionName: string, sequence: Sequence, nextInputs?: unknown) {
    const parameters = this.#parameters;
    const reader = new ModelEvidenceReader(parameters, this.#format);
    const evidence = reader.readSequence(functionName, sequence);
    const nextRow = reader.peekRow(this.#createInputFrames(functionName, nextInputs, []));
    const nextEdgeProbabilities =
      evidence.edgeProbabilities && computeEvidence(parameters, nextRow).edgeProbabilities;
    return {
      result: runFilter(functionName, parameters.transitions.chain, evidence, nextEdgeProbabilities),
      nextRow,
    };
  }

  /** Returns frames that are missing except for the option `inputs`, whose leading axes are `frameAxes`. */
  #createInputFrames(functionName: string, inputs: unknown, frameAxes: number[]): Float64Array {
    const { columnCount, inputColumns } = this.#parameters.encoder;
    const frames = new Float64Array((frameAxes[0] ?? 1) * columnCount).fill(Number.NaN);
    if (inputs === undefined) return frames;
    const expectedShape = [...frameAxes, inputColumns.length];
    const { data, shape } = toDense(functionName, 'inputs', inputs, {
      rank: expectedShape.length,
      values: 'missing',
    });
    if (shape.join() !== expectedShape.join()) {
      const message = `inputs must have shape [${expectedShape.join(', ')}], got [${shape.join(', ')}]`;
      throw new MiError('SHAPE_MISMATCH', functionName, message);
    }
    for (const [index, value] of data.entries())
      frames[
        Math.floor(index / inputColumns.length) * columnCount + inputColumns[index % inputColumns.length]
      ] = value;
    return frames;
  }
}
