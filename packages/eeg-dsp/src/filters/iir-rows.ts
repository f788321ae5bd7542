import { type BufferPair, copyWithOddPadding, groupByLength, runInBatches } from '../engine/batches';
import { acquireWorkspace, allocatePerThread } from '../engine/workspace';
import type { Section } from './iir-design';

const IDENTITY_SECTION: Section = [1, 0, 0, 1, 0, 0];
const STATE_LENGTH = 4;
const CAUSAL_CHUNK_LENGTH = 4104;

/** Packs sections in the layout of assembly/iir.ts: a multiple of four sections, with each coefficient twice. */
function packSections(sections: readonly Section[]): { packed: number[]; sectionCount: number } {
  const sectionCount = 4 * Math.ceil(sections.length / 4);
  const padded = Array.from({ length: sectionCount }, (_, index) => sections[index] ?? IDENTITY_SECTION);
  return {
    packed: padded.flatMap(([b0, b1, b2, , a1, a2]) => [b0, b0, b1, b1, b2, b2, a1, a1, a2, a2]),
    sectionCount,
  };
}

/** Returns the number of samples that SciPy's `sosfiltfilt` pads at each end. */
export function computePadLength(sections: readonly Section[]): number {
  const firstOrderCount = sections.filter((section) => section[2] === 0 && section[5] === 0).length;
  return 3 * (2 * sections.length + 1 - firstOrderCount);
}

/** Filters each input as SciPy's `sosfiltfilt` does. An output may alias its input. */
export function filterForwardBackward(pairs: readonly BufferPair[], sections: readonly Section[]): void {
  const padLength = computePadLength(sections);
  const { packed, sectionCount } = packSections(sections);
  for (const [length, items] of groupByLength(pairs)) {
    using workspace = acquireWorkspace();
    const sectionsAddress = workspace.copyF64(packed);
    const statesAddress = allocatePerThread(workspace, sectionCount * STATE_LENGTH);
    const inputLength = length + 2 * padLength;
    runInBatches(workspace, {
      items,
      inputLength,
      minBatchSize: 2,
      load: ({ input }, row) => copyWithOddPadding(row, input, -padLength, padLength),
      launch: (run, rowCount, dataAddress) =>
        run(
          workspace.exports.filterIirZeroPhase,
          Math.ceil(rowCount / 2),
          dataAddress,
          rowCount,
          inputLength,
          sectionsAddress,
          sectionCount,
          statesAddress,
        ),
      store: ({ output }, row) => output.set(row.subarray(padLength, padLength + length)),
    });
  }
}

/** Filters a fixed set of rows forward, chunk by chunk, starting from the steady state for the first sample. */
export class CausalIirFilter {
  readonly #packed: number[];
  readonly #sectionCount: number;
  #states?: Float64Array;

  constructor(sections: readonly Section[]) {
    ({ packed: this.#packed, sectionCount: this.#sectionCount } = packSections(sections));
  }

  /** Filters one buffer pair per row, all of equal length. An output may alias its input. */
  push(pairs: readonly BufferPair[]): void {
    const rowCount = pairs.length;
    const sampleCount = pairs[0]?.input.length ?? 0;
    if (sampleCount === 0) return;
    const pairCount = Math.ceil(rowCount / 2);
    const stateLength = pairCount * this.#sectionCount * STATE_LENGTH;
    using workspace = acquireWorkspace();
    const sectionsAddress = workspace.copyF64(this.#packed);
    const statesAddress = this.#states ? workspace.copyF64(this.#states) : workspace.allocateF64(stateLength);
    const dataAddress = workspace.allocateF64(rowCount * Math.min(sampleCount, CAUSAL_CHUNK_LENGTH));
    for (let start = 0; start < sampleCount; start += CAUSAL_CHUNK_LENGTH) {
      const length = Math.min(CAUSAL_CHUNK_LENGTH, sampleCount - start);
      const chunk = workspace.viewF64(dataAddress, rowCount * length);
      for (let row = 0; row < rowCount; row++)
        chunk.set(pairs[row].input.subarray(start, start + length), row * length);
      const isFirstChunk = Number(start === 0 && this.#states === undefined);
      workspace.exports.filterIirCausal(
        0,
        pairCount,
        0,
        dataAddress,
        rowCount,
        length,
        sectionsAddress,
        this.#sectionCount,
        statesAddress,
        isFirstChunk,
      );
      for (let row = 0; row < rowCount; row++)
        pairs[row].output.set(chunk.subarray(row * length, (row + 1) * length), start);
    }
    this.#states = workspace.readF64(statesAddress, stateLength);
  }

  reset(): void {
    this.#states = undefined;
  }
}
