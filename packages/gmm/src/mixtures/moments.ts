import { range, sum } from '@mi/core';
import { regularizeScale } from '../em/scale';
import { addOuterProduct } from './covariance';
import type { MixtureLayout } from './layout';
import type { PackedMixtures } from './packed-mixtures';

/** The immutable sufficient statistics of each Gaussian's features, weighted by its responsibilities. */
export class MixtureMoments {
  constructor(
    readonly layout: MixtureLayout,
    /** The sum of the weights, [gaussianCount]. */
    readonly counts: Float64Array,
    /** The weighted means, [gaussianCount, featureCount]. */
    readonly means: Float64Array,
    /** The weighted scatter matrices about those means, one per Gaussian in `layout.featureFormat`. */
    readonly scatters: Float64Array,
  ) {}

  /** Returns the number of sums that the kernel `accumulateMoments` writes. */
  static countSums({ gaussianCount, featureFormat: { order, isDiagonal } }: MixtureLayout): number {
    return gaussianCount * (order + 1) * (isDiagonal ? 2 : order + 1);
  }

  /** Converts the sums of `accumulateMoments`, which are taken about the means of `mixtures`. */
  static fromSums(mixtures: PackedMixtures, sums: Float64Array): MixtureMoments {
    const { layout } = mixtures;
    const { gaussianCount, featureFormat } = layout;
    const { order, valueCount } = featureFormat;
    const stride = sums.length / gaussianCount;
    const counts = new Float64Array(gaussianCount);
    const means = new Float64Array(gaussianCount * order);
    const scatters = new Float64Array(layout.matrixValueCount);
    const shift = new Float64Array(order);
    for (let gaussian = 0; gaussian < gaussianCount; gaussian++) {
      const sumsOffset = gaussian * stride;
      const lastRowOffset = sumsOffset + stride - order - 1;
      const scatterOffset = gaussian * valueCount;
      const count = sums[lastRowOffset + order];
      means.set(mixtures.getMean(gaussian), gaussian * order + layout.regressorCount);
      if (count === 0) continue;
      counts[gaussian] = count;
      for (let row = 0; row < order; row++) {
        shift[row] = sums[lastRowOffset + row] / count;
        means[gaussian * order + row] += shift[row];
        if (featureFormat.isDiagonal) {
          scatters[scatterOffset + row] = sums[sumsOffset + row];
          continue;
        }
        for (let column = 0; column <= row; column++) {
          const product = sums[sumsOffset + row * (order + 1) + column];
          scatters[scatterOffset + row * order + column] = product;
          scatters[scatterOffset + column * order + row] = product;
        }
      }
      addOuterProduct(featureFormat, scatters, scatterOffset, shift, -count);
    }
    return new MixtureMoments(layout, counts, means, scatters);
  }

  /** Returns the moments of both sets of frames, which must have the same layout. */
  merge(other: MixtureMoments): MixtureMoments {
    const { featureFormat } = this.layout;
    const { order, valueCount } = featureFormat;
    const counts = this.counts.map((count, index) => count + other.counts[index]);
    const scatters = this.scatters.map((value, index) => value + other.scatters[index]);
    const means = this.means.slice();
    for (const [gaussian, count] of counts.entries()) {
      if (count === 0) continue;
      const start = gaussian * order;
      const fraction = other.counts[gaussian] / count;
      const difference = range(order).map((index) => other.means[start + index] - this.means[start + index]);
      for (const [index, value] of difference.entries()) means[start + index] += fraction * value;
      addOuterProduct(
        featureFormat,
        scatters,
        gaussian * valueCount,
        difference,
        this.counts[gaussian] * fraction,
      );
    }
    return new MixtureMoments(this.layout, counts, means, scatters);
  }

  /** Returns the moments with every frame's weight multiplied by `factor`. */
  decay(factor: number): MixtureMoments {
    const [counts, scatters] = [this.counts, this.scatters].map((values) =>
      values.map((value) => factor * value),
    );
    return new MixtureMoments(this.layout, counts, this.means, scatters);
  }

  /** Returns the standard deviation of each feature over all frames, as a substitute for `measureScale`. */
  computeScale(): number[] {
    const { counts, means, scatters } = this;
    const { order, valueCount, diagonalStride } = this.layout.featureFormat;
    const totalCount = sum(counts);
    const computeAverage = (getTerm: (count: number, gaussian: number) => number) =>
      sum(counts.map(getTerm)) / totalCount;
    return range(order).map((index) => {
      const mean = computeAverage((count, gaussian) => count * means[gaussian * order + index]);
      const withinVariance = computeAverage(
        (_, gaussian) => scatters[gaussian * valueCount + index * diagonalStride],
      );
      const betweenVariance = computeAverage(
        (count, gaussian) => count * (means[gaussian * order + index] - mean) ** 2,
      );
      return regularizeScale(Math.sqrt(withinVariance + betweenVariance), Math.abs(mean));
    });
  }
}
