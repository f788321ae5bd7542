import { checkFinite, getShape, range } from '@mi/core';
import { BatchRunner } from '@mi/gmm/em';
import { getThreadCount } from '@mi/kernels';
import { type FrameFormat, readSequence, readSequences } from '../frames/read-frames';
import { TrainingSet } from '../frames/training-set';
import { getParameterCache, type HmmWorkspace, workspaces } from '../kernels';
import type { HmmParameters } from '../models/parameters';
import { runEvidenceKernel } from './evidence';
import { allocateTrellis } from './trellis';

// The number of multiply-adds in the emissions above which a second thread saves more time than waking it takes.
const MIN_PARALLEL_COST = 2e6;
// Below this many values, copying the parameters would take a noticeable part of the time.
const MAX_CACHED_SEQUENCE_VALUES = 2 ** 16;
// The maximum size of the evidence tables of one block of frames.
const MAX_TABLE_VALUES = 2 ** 20;
// The Gaussian kernel assigns the maximum distance to an infinite input, so a log-likelihood above this threshold
// implies that no input is infinite.
const NON_FINITE_CHECK_THRESHOLD = -1e280;

/** Returns whether frames need a scan for infinite values only if they score below the threshold. */
function canDeferFiniteCheck({ encoder, emissions }: HmmParameters): boolean {
  return encoder.isIdentity && emissions.kind === 'gaussian';
}

/**
 * Validates sequences and returns the log-likelihood of each.
 *
 * @param threads By default, the process-wide count for a large job.
 */
export function scoreSequences(
  functionName: string,
  parameters: HmmParameters,
  format: FrameFormat,
  input: unknown,
  threads?: number,
): number[] {
  const isScanDeferred = canDeferFiniteCheck(parameters);
  const sequences = readSequences(functionName, input, format, isScanDeferred ? 'any' : undefined);
  const { lengths } = sequences;
  // The kernel scores neighboring sequences together, up to the length of the shortest.
  const order = range(lengths.length).sort((a, b) => lengths[b] - lengths[a]);
  const rows = new TrainingSet(sequences.selectSequences(order), order).encodeSequences(parameters.encoder);
  using runner = new BatchRunner(workspaces, rows, { threads, costPerFrame: parameters.costPerFrame });
  const sortedScores = runner.runPass((workspace) => parameters.load(workspace)).logLikelihoods;
  const logLikelihoods = new Array<number>(order.length).fill(0);
  for (const [position, index] of order.entries()) logLikelihoods[index] = sortedScores[position];
  if (isScanDeferred && !logLikelihoods.every((score) => score > NON_FINITE_CHECK_THRESHOLD))
    readSequences(functionName, input, format);
  return logLikelihoods;
}

/**
 * Validates one sequence and returns its log-likelihood.
 *
 * @param threads The threads that compute the emissions. By default, the process-wide count for a large job.
 */
export function scoreSequence(
  functionName: string,
  parameters: HmmParameters,
  format: FrameFormat,
  sequence: unknown,
  threads?: number,
): number {
  const [frameCount] = getShape(sequence);
  threads ??= frameCount * parameters.emissions.costPerFrame >= MIN_PARALLEL_COST ? getThreadCount() : 1;
  if (threads === 1 && frameCount * parameters.encoder.rowLength <= MAX_CACHED_SEQUENCE_VALUES) {
    const cache = getParameterCache();
    return scoreInWorkspace(
      functionName,
      cache.workspace,
      parameters,
      cache.getAddress(parameters),
      format,
      sequence,
    );
  }
  using workspace = workspaces.acquire(threads);
  return scoreInWorkspace(functionName, workspace, parameters, parameters.load(workspace), format, sequence);
}

function scoreInWorkspace(
  functionName: string,
  workspace: HmmWorkspace,
  parameters: HmmParameters,
  modelAddress: number,
  format: FrameFormat,
  sequence: unknown,
): number {
  const { encoder } = parameters;
  // A sequence that needs neither encoding nor a scan is converted directly into WebAssembly memory.
  const isDirect = canDeferFiniteCheck(parameters);
  let framesAddress = 0;
  const allocate = (length: number) => {
    framesAddress = workspace.allocateF64(length);
    return workspace.viewF64(framesAddress, length);
  };
  const { data, frameCount, columnCount } = readSequence(
    functionName,
    'sequence',
    sequence,
    format,
    isDirect ? { values: 'any', allocate } : {},
  );
  framesAddress ||= workspace.copyF64(encoder.encodeFrames(data));

  const { computeLogLikelihood, getScratchBytes } = workspace.exports;
  const logLikelihood =
    workspace.kernels.threads === 1
      ? computeLogLikelihood(
          modelAddress,
          framesAddress,
          frameCount,
          workspace.allocate(getScratchBytes(modelAddress, frameCount, false)),
        )
      : scoreOnThreads(workspace, parameters, modelAddress, framesAddress, frameCount);
  if (isDirect && !(logLikelihood > NON_FINITE_CHECK_THRESHOLD)) {
    const values = {
      data: workspace.viewF64(framesAddress, frameCount * columnCount),
      shape: [frameCount, columnCount],
    };
    checkFinite(functionName, 'sequence', values, true);
  }
  return logLikelihood;
}

/** Computes each block's evidence on all threads, then its forward recursion on one. */
function scoreOnThreads(
  workspace: HmmWorkspace,
  parameters: HmmParameters,
  modelAddress: number,
  framesAddress: number,
  frameCount: number,
): number {
  const { transitions, encoder, variableEdgeCount } = parameters;
  const { lattice } = transitions;
  const chainAddress = workspace.exports.getChain(modelAddress);
  const framesPerBlock = Math.ceil(MAX_TABLE_VALUES / (lattice.stateCount + variableEdgeCount));
  const previousRowAddress = workspace.allocateF64(lattice.rowLength);
  const mark = workspace.getMark();
  let logLikelihood = 0;
  for (
    let firstFrame = 0;
    firstFrame < frameCount && logLikelihood > -Infinity;
    firstFrame += framesPerBlock
  ) {
    const blockLength = Math.min(framesPerBlock, frameCount - firstFrame);
    const tableAddresses = runEvidenceKernel(
      workspace,
      parameters,
      modelAddress,
      framesAddress + 8 * firstFrame * encoder.rowLength,
      blockLength,
    );
    const { trellis: trellisAddress, filtered: filteredAddress } = allocateTrellis(
      workspace,
      lattice,
      chainAddress,
      tableAddresses,
      0,
    );
    logLikelihood = workspace.exports.runForwardPass(
      trellisAddress,
      blockLength,
      firstFrame > 0 ? previousRowAddress : 0,
      logLikelihood,
    );
    workspace.heap.float64.copyWithin(
      previousRowAddress / 8,
      filteredAddress / 8,
      filteredAddress / 8 + lattice.rowLength,
    );
    workspace.releaseTo(mark);
  }
  return logLikelihood;
}
