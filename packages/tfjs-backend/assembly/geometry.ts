/** One spatial axis of a sliding window, as `WindowAxis` of @mi/tfjs-common. */
@unmanaged
export class Axis {
  inputSize: i32;
  outputSize: i32;
  filterSize: i32;
  stride: i32;
  dilation: i32;
  padBefore: i32;

  /** Returns the input index that `outputIndex` reads through `tap`. It may lie in the padding. */
  // @inline
  getInputIndex(outputIndex: i32, tap: i32): i32 {
    return outputIndex * this.stride - this.padBefore + tap * this.dilation;
  }

  // @inline
  containsInput(inputIndex: i32): bool {
    return u32(inputIndex) < u32(this.inputSize);
  }
}

/** A window over [batch, depth, height, width, channels]. */
@unmanaged
export class Geometry {
  batchSize: i32;
  inputChannelCount: i32;
  outputChannelCount: i32;
  depth: Axis;
  height: Axis;
  width: Axis;

  /** The number of filter rows, each of which spans the window's width. */
  // @inline
  get filterRowCount(): i32 {
    return this.depth.filterSize * this.height.filterSize;
  }

  /** The number of input values that one filter row reads. */
  // @inline
  get filterRowLength(): i32 {
    return this.width.filterSize * this.inputChannelCount;
  }

  /** The number of output pixels in the whole batch. */
  // @inline
  get outputPixelCount(): i32 {
    return this.batchSize * this.depth.outputSize * this.height.outputSize * this.width.outputSize;
  }

  /**
   * Returns the input row that an output row reads through one filter row, or -1 if it lies in the padding. Rows
   * span the width, and are numbered over [batch, depth, height].
   */
  getInputRowIndex(outputRow: i32, filterRow: i32): i32 {
    const depth = this.depth;
    const height = this.height;
    const plane = outputRow / height.outputSize;
    const depthIndex = depth.getInputIndex(plane % depth.outputSize, filterRow / height.filterSize);
    const heightIndex = height.getInputIndex(outputRow % height.outputSize, filterRow % height.filterSize);
    if (!depth.containsInput(depthIndex) || !height.containsInput(heightIndex)) return -1;
    return ((plane / depth.outputSize) * depth.inputSize + depthIndex) * height.inputSize + heightIndex;
  }
}
