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
  toNdArray,
  toNested,
} from '@mi/core';
import type { FitReport } from '@mi/gmm';
import { readArrayOfShape } from '@mi/gmm/em';
import { createPoissonEstimator, PoissonEmissions } from '../emissions/poisson';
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

/** The parameters of a {@link PoissonHmm}. */
export interface PoissonHmmParameters extends ChainParameters {
  /** The expected count per frame, from 0 to 1e10, [states, observed dimensions]. */
  rates: Array2d;
}

/** The options of {@link PoissonHmm.fit}. `prior` adds pseudo-frames whose count is the dimension's typical deviation. */
export interface PoissonHmmOptions extends ChainOptions {
  /** The initial model, instead of k-means++. It determines the structure, and its zeros stay zero. */
  init?: PoissonHmm;
  /** Parameters that keep their initial values. */
  frozen?: readonly ('start' | 'transitions' | 'rates')[];
}

/** The JSON form of a {@link PoissonHmm}: format `@mi/hmm/poisson-hmm`, version 1. */
export interface SavedPoissonHmm extends Envelope, SavedChain {
  rates: number[][];
  report?: FitReport;
}

// The log-probability is a difference of terms of this size, so its rounding error grows with them.
const MAX_RATE = 1e10;
const MAX_COUNT = 1e9;

function createFrameFormat(transitionInputs: readonly number[], columnCount?: number): FrameFormat {
  return { columnCount, checkValues: createIntegerCheck(transitionInputs, MAX_COUNT, false) };
}

function serializeParameters(parameters: HmmParameters<PoissonEmissions>) {
  const { rates, stateCount, dimensionCount } = parameters.emissions;
  return {
    rates: toNested({ data: rates, shape: [stateCount, dimensionCount] }),
    ...parameters.serializeChain(),
  };
}

const DEFINITION = {
  className: 'PoissonHmm',
  envelope: { format: '@mi/hmm/poisson-hmm', version: 1 },
  createParameterRules: () => ({ ...createChainRules(), rates: rule.required<Array2d>() }),
  serializeParameters,
};

/**
 * A hidden Markov model whose states emit independent Poisson counts. A sequence is [frames, dimensions], with integers
 * from 0 to 1e9, and a missing count is marginalized.
 */
export class PoissonHmm extends HiddenMarkovModel<Array1d, Array2d, PoissonEmissions, SavedPoissonHmm> {
  /** @throws `INVALID_INPUT` for rows that are not probabilities or a rate out of range; `SHAPE_MISMATCH`. */
  constructor(parameters: PoissonHmmParameters) {
    const functionName = DEFINITION.className;
    const fields = readParameterFields(DEFINITION, parameters);
    const dimensionCount = getShape(fields.rates)[1] || 1;
    const { transitions, encoder } = readChainParameters(functionName, fields, dimensionCount);
    const rates = readArrayOfShape(functionName, 'rates', fields.rates, [
      transitions.stateCount,
      dimensionCount,
    ]);
    const invalidIndex = rates.findIndex((rate) => rate < 0 || rate > MAX_RATE);
    if (invalidIndex >= 0) {
      const message = `rates[${Math.floor(invalidIndex / dimensionCount)}][${invalidIndex % dimensionCount}] must be from 0 to ${MAX_RATE}, got ${rates[invalidIndex]}`;
      throw new MiError('INVALID_INPUT', functionName, message);
    }
    const emissions = new PoissonEmissions(rates, transitions.stateCount);
    super(
      DEFINITION,
      new HmmParameters(transitions, emissions, encoder),
      createFrameFormat(encoder.transitionInputs, encoder.columnCount),
    );
  }

  /**
   * Fits a model by the Baum-Welch algorithm.
   *
   * @param sequences Arrays of counts, [frames, dimensions], which may differ in length. Their order has no effect.
   * @returns The model, with its `report`.
   * @throws `INVALID_INPUT` for a value that is not a count; `INSUFFICIENT_DATA` for a dimension without values;
   * `INVALID_OPTION` for an option that conflicts with `init`.
   */
  static fit(sequences: Array3d, options?: PoissonHmmOptions): PoissonHmm & { report: FitReport } {
    const functionName = 'PoissonHmm.fit';
    const { init, ...settings } = readOptions(functionName, options, {
      ...createChainOptionRules(),
      init: createInitRule<PoissonHmm>(DEFINITION.className, PoissonHmm),
      frozen: rule.array(rule.oneOf(['start', 'transitions', 'rates'])).default([]),
    });
    if (init) checkChainConflicts(functionName, settings, init.parameters, {});
    const format = createFrameFormat(
      init?.transitionInputs ?? settings.transitionInputs ?? [],
      init?.dimensions,
    );
    const data = TrainingSet.read(functionName, sequences, format, settings).toCanonicalOrder();
    const { model, report } = runBaumWelch<PoissonEmissions>({
      functionName,
      data,
      settings,
      scale: resolveScale(functionName, data.sequences),
      init: init?.parameters,
      createEstimator: (context) => createPoissonEstimator(context, settings),
    });
    return new PoissonHmm(serializeParameters(model)).withReport(report);
  }

  /**
   * Loads the result of {@link PoissonHmm.toJSON}.
   *
   * @throws `INVALID_MODEL`; `UNSUPPORTED_VERSION` for a newer format version.
   */
  static fromJSON(json: unknown): PoissonHmm {
    return HiddenMarkovModel.loadSaved(DEFINITION, json, PoissonHmm);
  }

  /**
   * Converts an hmmlearn `PoissonHMM`.
   *
   * @param attributes `startprob_`, `transmat_` and `lambdas_`.
   * @throws As the constructor does.
   */
  static fromHmmlearn(attributes: HmmlearnAttributes): PoissonHmm {
    const functionName = 'PoissonHmm.fromHmmlearn';
    return new PoissonHmm({
      ...convertChain(functionName, attributes),
      rates: getAttribute(functionName, attributes, 'lambdas_'),
    });
  }

  /** A copy, [states, observed dimensions]. */
  get rates(): NdArray {
    const { rates, stateCount, dimensionCount } = this.parameters.emissions;
    return toNdArray(rates.slice(), [stateCount, dimensionCount]);
  }

  /** Returns the probability of each state, and the expected counts, at the frame after `sequence`. */
  predictNext(sequence: Array2d, options?: PredictNextOptions): { probabilities: number[]; mean: number[] } {
    const { probabilities } = this.predictNextState(sequence, options);
    return { probabilities, mean: averageOverStates(probabilities, this.parameters.emissions.rates) };
  }

  /**
   * Draws a random sequence.
   *
   * @param count The number of frames, from 1 to 1e8.
   * @returns The `sequence`, [count, dimensions], and its states as `path`.
   */
  sample(count: number, options?: SampleOptions): { sequence: NdArray; path: number[] } {
    const { frames, path } = this.sampleFrames(count, options);
    return { sequence: frames, path };
  }
}
