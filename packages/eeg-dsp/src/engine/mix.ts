import { runInBatches } from './batches';
import { acquireWorkspace } from './workspace';

/** An affine map of rows: output = matrix input + offsets, where `matrix` is [outputCount, inputCount]. */
export interface LinearMap {
  matrix: ArrayLike<number>;
  offsets: ArrayLike<number>;
}

/** Input rows of equal length, and the buffers for their output rows. */
export interface RowGroup {
  inputs: Float64Array[];
  outputs: Float64Array[];
}

// Not a power of two, so that the rows of a block map to different cache sets.
const MAX_BLOCK_LENGTH = 272;

/** Applies an affine map to each group of rows, writing into its `outputs`, which may alias its `inputs`. */
export function mixRows(groups: readonly RowGroup[], { matrix, offsets }: LinearMap): void {
  const outputCount = offsets.length;
  const inputCount = matrix.length / outputCount;
  const maxLength = groups.reduce((length, group) => Math.max(length, group.inputs[0].length), 1);
  // A multiple of the kernel's 16-sample tile rounds all samples alike, so results do not depend on a stream's chunking.
  const blockLength = Math.min(16 * Math.ceil(maxLength / 16), MAX_BLOCK_LENGTH);
  const items = groups.flatMap((group) =>
    Array.from({ length: Math.ceil(group.inputs[0].length / blockLength) }, (_, block) => ({
      group,
      start: block * blockLength,
    })),
  );
  using workspace = acquireWorkspace();
  const matrixAddress = workspace.copyF64(matrix);
  const offsetsAddress = workspace.copyF64(offsets);
  runInBatches(workspace, {
    items,
    inputLength: inputCount * blockLength,
    outputLength: outputCount * blockLength,
    load({ group, start }, block) {
      for (let row = 0; row < inputCount; row++)
        block.set(group.inputs[row].subarray(start, start + blockLength), row * blockLength);
    },
    launch: (run, itemCount, inputAddress, outputAddress) =>
      run(
        workspace.exports.mixBlocks,
        itemCount,
        inputAddress,
        outputAddress,
        matrixAddress,
        offsetsAddress,
        outputCount,
        inputCount,
        blockLength,
      ),
    store({ group, start }, block) {
      const length = Math.min(blockLength, group.outputs[0].length - start);
      for (let row = 0; row < outputCount; row++)
        group.outputs[row].set(block.subarray(row * blockLength, row * blockLength + length), start);
    },
  });
}
