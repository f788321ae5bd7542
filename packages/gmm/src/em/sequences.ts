import { dot, sum } from '@mi/core';

/** A subset of the frames of {@link Sequences}. */
export interface FrameSample {
  /** [frameCount, columnCount], row-major. */
  frames: Float64Array;
  /** Each frame's relative position in its sequence, from 0 to 1. */
  positions: Float64Array;
}

const GOLDEN_RATIO_CONJUGATE = 0.618033988749895;

/** Validated, weighted sequences of frames. They are read one at a time, so no copy of all of them is needed. */
export class Sequences {
  constructor(
    /** The number of values per frame. */
    readonly columnCount: number,
    /** The number of frames of each sequence. */
    readonly lengths: readonly number[],
    /** Returns one sequence, row-major. The array may be the user's own, and must not be modified. */
    readonly readFrames: (index: number) => Float64Array,
    /** The positive weight of each sequence. A weight of 2 is equivalent to two copies. */
    readonly weights: readonly number[] = lengths.map(() => 1),
  ) {}

  get frameCount(): number {
    return sum(this.lengths);
  }

  get weightedFrameCount(): number {
    return dot(this.lengths, this.weights);
  }

  /** Returns the sequences at `indices`, in that order. */
  selectSequences(indices: readonly number[]): Sequences {
    return new Sequences(
      this.columnCount,
      indices.map((index) => this.lengths[index]),
      (index) => this.readFrames(indices[index]),
      indices.map((index) => this.weights[index]),
    );
  }

  /**
   * Draws a deterministic sample of at most `maxCount` frames in proportion to the weights. It is stratified, with
   * golden-ratio offsets to avoid aliasing. With equal weights and at most `maxCount` frames, it has each frame once.
   */
  sampleFrames(maxCount: number): FrameSample {
    const { columnCount, lengths, weights } = this;
    const sampleCount = Math.min(this.frameCount, maxCount);
    const stratumWidth = this.weightedFrameCount / sampleCount;
    const frames = new Float64Array(sampleCount * columnCount);
    const positions = new Float64Array(sampleCount);
    let values: Float64Array | undefined;
    for (let row = 0, sequence = 0, sequenceStart = 0; row < sampleCount; row++) {
      const offset = (row + ((row * GOLDEN_RATIO_CONJUGATE) % 1)) * stratumWidth;
      while (
        offset >= sequenceStart + lengths[sequence] * weights[sequence] &&
        sequence + 1 < lengths.length
      ) {
        sequenceStart += lengths[sequence] * weights[sequence];
        sequence++;
        values = undefined;
      }
      values ??= this.readFrames(sequence);
      const frame = Math.min(Math.floor((offset - sequenceStart) / weights[sequence]), lengths[sequence] - 1);
      for (let column = 0; column < columnCount; column++)
        frames[row * columnCount + column] = values[frame * columnCount + column];
      positions[row] = (frame + 0.5) / lengths[sequence];
    }
    return { frames, positions };
  }
}
