import {
  type Array1d,
  type Array2d,
  type Array3d,
  type Envelope,
  getShape,
  MiError,
  type NdArray,
  readOptions,
  rule,
  toNested,
} from '@mi/core';
import type { FitReport } from '@mi/gmm';
import { ProbabilityTable, type Sequences } from '@mi/gmm/em';
import { CategoricalEmissions, createCategoricalEstimator } from '../emissions/categorical';
import { FrameEncoder } from '../frames/frame-encoder';
import { createIntegerCheck } from '../frames/integer-format';
import type { FrameFormat } from '../frames/read-frames';
import { TrainingSet } from '../frames/training-set';
import { resolveScale, runBaumWelch } from '../training/baum-welch';
import { type ChainOptions, checkChainConflicts, createChainOptionRules } from '../training/options';
import {
  averageOverStates,
  HiddenMarkovModel,
  type PredictNextOptions,
  type SampleOptions,
} from './hidden-markov-model';
import { convertChain, getAttribute, type HmmlearnAttributes } from './hmmlearn';
import { createInitRule, readParameterFields } from './model-definition';
import {
  type ChainParameters,
  createChainRules,
  HmmParameters,
  readChainParameters,
  type SavedChain,
} from './parameters';

/** The parameters of a {@link CategoricalHmm}. */
export interface CategoricalHmmParameters extends ChainParameters {
  /** The probability of each symbol in each state, [states, symbols]. */
  emissions: Array2d;
}

/** The options of {@link CategoricalHmm.fit}. */
export interface CategoricalHmmOptions extends ChainOptions {
  /** The size of the alphabet. The default is one more than the largest symbol in the data. */
  symbols?: number;
  /** The number of random initializations, of which the best is kept. The default is 5. */
  restarts?: number;
  /** The initial model, instead of random emissions. It determines the structure, and its zero probabilities stay zero. */
  init?: CategoricalHmm;
  /** Parameters that keep their initial values. */
  frozen?: readonly ('start' | 'transitions' | 'emissions')[];
}

/** The JSON form of a {@link CategoricalHmm}: format `@mi/hmm/categorical-hmm`, version 1. */
export interface SavedCategoricalHmm extends Envelope, SavedChain {
  emissions: number[][];
  report?: FitReport;
}

const MAX_EMISSION_COUNT = 2 ** 24;
const DEFAULT_RESTARTS = 5;
// From uniform transitions, Baum-Welch stays near a saddle point for so long that it appears to have converged.
const SELF_TRANSITION_BIAS = 1;

function createFrameFormat(transitionInputs: readonly number[], symbolCount: number): FrameFormat {
  const isScalar = transitionInputs.length === 0;
  return {
    isScalar,
    columnCount: 1 + transitionInputs.length,
    checkValues: createIntegerCheck(transitionInputs, symbolCount - 1, isScalar),
  };
}

function serializeParameters(parameters: HmmParameters<CategoricalEmissions>) {
  return {
    emissions: toNested(parameters.emissions.probabilities.toNdArray()),
    ...parameters.serializeChain(),
  };
}

/** Returns the largest value in one column, or -1 if all are missing. */
function findMaxSymbol({ lengths, columnCount, readFrames }: Sequences, column: number): number {
  let maxSymbol = -1;
  for (let sequence = 0; sequence < lengths.length; sequence++) {
    const frames = readFrames(sequence);
    for (let index = column; index < frames.length; index += columnCount)
      if (frames[index] > maxSymbol) maxSymbol = frames[index];
  }
  return maxSymbol;
}

const DEFINITION = {
  className: 'CategoricalHmm',
  envelope: { format: '@mi/hmm/categorical-hmm', version: 1 },
  createParameterRules: () => ({ ...createChainRules(), emissions: rule.required<Array2d>() }),
  serializeParameters,
};

/**
 * A hidden Markov model whose states emit symbols, which are numbered from 0. A sequence is [frames], and NaN is a
 * missing symbol. With `transitionInputs`, a frame is instead a row of the inputs and one symbol.
 */
export class CategoricalHmm<Frame = number, Sequence = Array1d> extends HiddenMarkovModel<
  Frame,
  Sequence,
  CategoricalEmissions,
  SavedCategoricalHmm
> {
  /** @throws `INVALID_INPUT` for rows that are not probabilities; `SHAPE_MISMATCH`. */
  constructor(parameters: CategoricalHmmParameters) {
    const functionName = DEFINITION.className;
    const fields = readParameterFields(DEFINITION, parameters);
    const { transitions, encoder } = readChainParameters(functionName, fields, 1);
    const symbolCount = getShape(fields.emissions)[1] || 1;
    const probabilities = ProbabilityTable.read(functionName, 'emissions', fields.emissions, [
      transitions.stateCount,
      symbolCount,
    ]);
    const format = createFrameFormat(encoder.transitionInputs, symbolCount);
    super(
      DEFINITION,
      new HmmParameters(transitions, new CategoricalEmissions(probabilities), encoder),
      format,
    );
  }

  /**
   * Fits a model by the Baum-Welch algorithm.
   *
   * @param sequences Arrays of symbols, which may differ in length. Their order has no effect.
   * @returns The model, with its `report`.
   * @throws `INVALID_INPUT` for a value that is not a symbol; `INSUFFICIENT_DATA` without any symbol; `LIMIT_EXCEEDED`
   * for more than 2^24 emission probabilities; `INVALID_OPTION` for an option that conflicts with `init`.
   */
  static fit(
    sequences: readonly Array1d[] | Array2d,
    options?: CategoricalHmmOptions,
  ): CategoricalHmm & { report: FitReport };
  /** Fits a model with `transitionInputs` to arrays of [frames, 1 + inputs]. */
  static fit(
    sequences: Array3d,
    options: Omit<CategoricalHmmOptions, 'init'> & { init?: CategoricalHmm<Array1d, Array2d> },
  ): CategoricalHmm<Array1d, Array2d> & { report: FitReport };
  static fit(sequences: unknown, options?: unknown): unknown {
    const functionName = 'CategoricalHmm.fit';
    const { init, ...settings } = readOptions(functionName, options, {
      ...createChainOptionRules(),
      symbols: rule.integer({ min: 1, max: MAX_EMISSION_COUNT }).optional(),
      init: createInitRule<CategoricalHmm>(DEFINITION.className, CategoricalHmm),
      frozen: rule.array(rule.oneOf(['start', 'transitions', 'emissions'])).default([]),
    });
    if (init) checkChainConflicts(functionName, settings, init.parameters, { symbols: init.symbols });
    const transitionInputs = init?.transitionInputs ?? settings.transitionInputs ?? [];
    const knownSymbolCount = init?.symbols ?? settings.symbols;
    const format = createFrameFormat(transitionInputs, knownSymbolCount ?? MAX_EMISSION_COUNT);
    const [symbolColumn] = new FrameEncoder(functionName, 1 + transitionInputs.length, { transitionInputs })
      .observedColumns;
    const data = TrainingSet.read(functionName, sequences, format, settings).toCanonicalOrder();
    const maxSymbol = findMaxSymbol(data.sequences, symbolColumn);
    if (maxSymbol < 0)
      throw new MiError(
        'INSUFFICIENT_DATA',
        functionName,
        'sequences must have at least one symbol, got only NaN',
      );
    const { model, report } = runBaumWelch<CategoricalEmissions>({
      functionName,
      data,
      settings: { ...settings, restarts: settings.restarts ?? (init ? 1 : DEFAULT_RESTARTS) },
      scale: resolveScale(functionName, data.sequences),
      init: init?.parameters,
      selfTransitionBias: SELF_TRANSITION_BIAS,
      createEstimator(context) {
        const symbolCount = knownSymbolCount ?? maxSymbol + 1;
        if (context.stateCount * symbolCount <= MAX_EMISSION_COUNT)
          return createCategoricalEstimator(context, symbolCount, settings);
        const message = `states (${context.stateCount}) times symbols (${symbolCount}) must be at most ${MAX_EMISSION_COUNT}`;
        throw new MiError('LIMIT_EXCEEDED', functionName, message);
      },
    });
    return new CategoricalHmm(serializeParameters(model)).withReport(report);
  }

  /**
   * Loads the result of {@link CategoricalHmm.toJSON}.
   *
   * @throws `INVALID_MODEL`; `UNSUPPORTED_VERSION` for a newer format version.
   */
  static fromJSON(json: unknown): CategoricalHmm {
    return HiddenMarkovModel.loadSaved(DEFINITION, json, CategoricalHmm);
  }

  /**
   * Converts an hmmlearn `CategoricalHMM`.
   *
   * @param attributes `startprob_`, `transmat_` and `emissionprob_`.
   * @throws As the constructor does, and `UNSUPPORTED_FORMAT` for a `MultinomialHMM`, whose frames are count vectors.
   */
  static fromHmmlearn(attributes: HmmlearnAttributes): CategoricalHmm {
    const functionName = 'CategoricalHmm.fromHmmlearn';
    const emissions = getAttribute<Array2d>(functionName, attributes, 'emissionprob_');
    if ('n_trials' in attributes)
      throw new MiError(
        'UNSUPPORTED_FORMAT',
        functionName,
        'attributes has n_trials, so it is a MultinomialHMM; expected a CategoricalHMM',
      );
    return new CategoricalHmm({ ...convertChain(functionName, attributes), emissions });
  }

  /** The size of the alphabet. */
  get symbols(): number {
    return this.parameters.emissions.probabilities.rowLength;
  }

  /** A copy, [states, symbols]. */
  get emissions(): NdArray {
    return this.parameters.emissions.probabilities.toNdArray();
  }

  /** Returns the probability of each state, and of each symbol, at the frame after `sequence`. */
  predictNext(
    sequence: Sequence,
    options?: PredictNextOptions,
  ): { probabilities: number[]; symbols: number[] } {
    const { values } = this.parameters.emissions.probabilities;
    const { probabilities } = this.predictNextState(sequence, options);
    return { probabilities, symbols: averageOverStates(probabilities, values) };
  }

  /**
   * Draws a random sequence.
   *
   * @param count The number of frames, from 1 to 1e8.
   * @returns The `sequence`, [count] or with inputs [count, dimensions], and its states as `path`.
   */
  sample(
    count: number,
    options?: SampleOptions,
  ): { sequence: Frame extends number ? number[] : number[][]; path: number[] } {
    const { frames, path } = this.sampleFrames(count, options);
    return {
      sequence: toNested(this.dimensions === 1 ? { data: frames.data, shape: [count] } : frames),
      path,
    };
  }
}
