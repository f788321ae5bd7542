import { MiError } from '@mi/core';
import { type Lattice, PANEL_WIDTH } from '../chain/lattice';
import { toProbability } from '../chain/packed-chain';
import { writeTrellis } from '../generated/kernels';
import type { HmmWorkspace } from '../kernels';

/**
 * Allocates the `Trellis` of assembly/chain.ts.
 *
 * @param chainAddress The address of a chain on `lattice`.
 * @param tableAddresses The addresses of the evidence, and optionally of existing rows. That of the edge probabilities may be 0.
 * @param frameCount The number of frames whose rows are stored, or 0 to keep only the latest.
 * @returns The addresses of the struct and of its outputs.
 */
export function allocateTrellis(
  workspace: HmmWorkspace,
  { rowLength }: Lattice,
  chainAddress: number,
  tableAddresses: { logLikelihoods: number; edgeProbabilities: number; filtered?: number },
  frameCount: number,
) {
  const rowsBytes = 8 * Math.max(frameCount, 1) * rowLength;
  const scratchBytes = workspace.exports.getRecursionScratchBytes(chainAddress);
  // One allocation, since a spotter's stream makes it for every frame.
  const scratchAddress = workspace.allocate(scratchBytes + 2 * rowsBytes + 8 * (PANEL_WIDTH + frameCount));
  const predictedAddress = scratchAddress + scratchBytes + rowsBytes;
  const fields = {
    chain: chainAddress,
    logLikelihoods: tableAddresses.logLikelihoods,
    edgeProbabilities: tableAddresses.edgeProbabilities,
    predicted: predictedAddress,
    filtered: tableAddresses.filtered ?? scratchAddress + scratchBytes,
    rowStride: frameCount && 8 * rowLength,
    cumulativeLogLikelihoods: frameCount && predictedAddress + rowsBytes + 8 * PANEL_WIDTH,
    scratch: scratchAddress,
    frameCount,
    trellis: 0,
  };
  fields.trellis = writeTrellis(workspace, fields);
  return fields;
}

/** Returns the probability of `state` in the kernel's row of nodes at `rowOffset`. */
export function sumStateNodes(
  { firstNodes }: Lattice,
  rows: Float64Array,
  rowOffset: number,
  state: number,
): number {
  let probability = 0;
  for (let node = firstNodes[state]; node < firstNodes[state + 1]; node++)
    probability += toProbability(rows[rowOffset + node]);
  return probability;
}

/** Returns the error for a frame that has probability 0 given the frames before it. */
export function createImpossibleFrameError(functionName: string, frame: number): MiError {
  const message = `frame ${frame} is impossible: every reachable state gives it probability 0`;
  return new MiError('INVALID_INPUT', functionName, message);
}
