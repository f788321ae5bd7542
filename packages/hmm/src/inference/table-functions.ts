// The recursions for custom emissions, which they see only as a table of ln P(frame | state).
import { type Array1d, type Array2d, MiError, toDense } from '@mi/core';
import { rejectOptions } from '@mi/gmm/em';
import type { PackedChain } from '../chain/packed-chain';
import { type MarkovChain, Transitions } from '../chain/transitions';
import type { Evidence } from './evidence';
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
} from './recursions';
import { HmmStream, type StreamOptions } from './stream';

function readChain(functionName: string, chain: MarkovChain): PackedChain {
  if ((chain as { transitionInputs?: unknown[] } | undefined)?.transitionInputs?.length) {
    const message =
      "chain has transitionInputs, which a table of log-likelihoods lacks; call the model's own method";
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  const { start, transitions, minDurations } = chain ?? {};
  return Transitions.read(functionName, chain && { start, transitions, minDurations }).chain;
}

function readTable(functionName: string, chain: PackedChain, logLikelihoods: unknown, rank = 2): Evidence {
  const { stateCount } = chain.lattice;
  const { data, shape } = toDense(functionName, 'logLikelihoods', logLikelihoods, { rank, values: 'any' });
  if (data.length === 0)
    throw new MiError(
      'INSUFFICIENT_DATA',
      functionName,
      'logLikelihoods is empty; it must have at least one frame',
    );
  if (shape.at(-1) !== stateCount) {
    const message = `logLikelihoods must have ${stateCount} columns, one per state, got ${shape.at(-1)}`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  for (let index = 0; index < data.length; index++) {
    if (data[index] < Infinity) continue;
    const message = `logLikelihoods[${Math.floor(index / stateCount)}][${index % stateCount}] is ${data[index]}; use 0 for a missing frame and -Infinity for an impossible one`;
    throw new MiError('NON_FINITE', functionName, message);
  }
  return { logLikelihoods: data };
}

function readArguments(
  functionName: string,
  chain: MarkovChain,
  logLikelihoods: Array2d,
  options: unknown,
): [PackedChain, Evidence] {
  rejectOptions(functionName, options);
  const packedChain = readChain(functionName, chain);
  return [packedChain, readTable(functionName, packedChain, logLikelihoods)];
}

/**
 * Runs the forward algorithm.
 *
 * @param chain The start and transition probabilities.
 * @param logLikelihoods ln P(frame | state), [frames, states]; 0 for a missing frame.
 * @returns The log-likelihood, and `logAlpha`, [frames, states].
 * @throws `SHAPE_MISMATCH`; `NON_FINITE` for NaN or +Infinity; `INVALID_INPUT` for an invalid chain.
 */
export function forward(chain: MarkovChain, logLikelihoods: Array2d, options?: never): ForwardResult {
  return runForward(...readArguments('forward', chain, logLikelihoods, options));
}

/**
 * Runs the backward algorithm.
 *
 * @param chain The start and transition probabilities.
 * @param logLikelihoods ln P(frame | state), [frames, states]; 0 for a missing frame.
 * @returns `logBeta`, [frames, states].
 * @throws As {@link forward} does.
 */
export function backward(chain: MarkovChain, logLikelihoods: Array2d, options?: never): BackwardResult {
  return runBackward(...readArguments('backward', chain, logLikelihoods, options));
}

/**
 * Computes the state probabilities of each frame, given the frames up to it.
 *
 * @param chain The start and transition probabilities.
 * @param logLikelihoods ln P(frame | state), [frames, states]; 0 for a missing frame.
 * @returns The log-likelihood, `probabilities`, [frames, states], and those of the next frame.
 * @throws As {@link forward} does, and `INVALID_INPUT` for an impossible frame.
 */
export function filter(chain: MarkovChain, logLikelihoods: Array2d, options?: never): FilterResult {
  return runFilter('filter', ...readArguments('filter', chain, logLikelihoods, options));
}

/**
 * Computes the state probabilities of each frame, given all frames.
 *
 * @param chain The start and transition probabilities.
 * @param logLikelihoods ln P(frame | state), [frames, states]; 0 for a missing frame.
 * @returns The log-likelihood, `probabilities`, [frames, states], and `transitionCounts`, [states, states].
 * @throws As {@link filter} does.
 */
export function smooth(chain: MarkovChain, logLikelihoods: Array2d, options?: never): SmoothResult {
  return runSmooth('smooth', ...readArguments('smooth', chain, logLikelihoods, options));
}

/**
 * Finds the most probable state sequence.
 *
 * @param chain The start and transition probabilities.
 * @param logLikelihoods ln P(frame | state), [frames, states]; 0 for a missing frame.
 * @returns The `path`, [frames], and its joint log-probability with the frames.
 * @throws As {@link filter} does.
 */
export function viterbi(chain: MarkovChain, logLikelihoods: Array2d, options?: never): ViterbiResult {
  return runViterbi('viterbi', ...readArguments('viterbi', chain, logLikelihoods, options));
}

/**
 * Creates the streaming form of {@link filter}.
 *
 * @param chain The start and transition probabilities.
 * @returns A stream whose frames are ln P(frame | state), [states].
 * @throws `INVALID_INPUT` for an invalid chain; `INVALID_OPTION` unless `lag` is below `window`.
 */
export function filterStream(chain: MarkovChain, options?: StreamOptions): HmmStream<Array1d, Array2d> {
  const packedChain = readChain('filterStream', chain);
  const reader = {
    format: {},
    readFrame: (functionName: string, row: unknown) => readTable(functionName, packedChain, row, 1),
    readSequence: (functionName: string, rows: unknown) => readTable(functionName, packedChain, rows),
    reset() {},
  };
  return new HmmStream('filterStream', packedChain, 0, reader, options);
}
