/**
 * A hidden layer and a chunk of rows. Neurons are stored in pairs with interleaved parameters, one neuron per SIMD
 * lane: the center, the width, then the weights. A table row holds the outputs, one entry for the constant column,
 * and then the activations.
 */
@unmanaged
export class Layer {
  neuronsAddress: usize;
  pairCount: i32;
  featureCount: i32;
  outputCount: i32;
  /** [rowCount, featureCount], with space for a multiple of 4 rows. */
  inputsAddress: usize;
  tableAddress: usize;
  tableRowBytes: usize;

  // @inline
  get inputRowBytes(): usize {
    return usize(this.featureCount) << 3;
  }

  // @inline
  get pairBytes(): usize {
    return usize(this.featureCount + 1 + this.outputCount) << 4;
  }

  /** The byte offset of the first activation in a table row. */
  // @inline
  get activationOffset(): usize {
    return usize(this.outputCount + 1) << 3;
  }
}

/** Returns -1 / width², which multiplies a squared distance in the exponent of equation 10. */
// @inline
export function computeExponentFactor(widthAddress: usize): v128 {
  const width = v128.load(widthAddress);
  return f64x2.div(f64x2.splat(-1), f64x2.mul(width, width));
}
