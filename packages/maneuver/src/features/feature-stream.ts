import type { GmmHmm } from '@mi/hmm';
import { LIKELIHOOD_FEATURE_COUNT, LikelihoodStream } from './class-hmms';
import { type WindowLayout, WindowStatistics } from './window-statistics';

/** Computes the decision layer's inputs from frames: the window statistics, then the HMMs' likelihoods. */
export class FeatureStream {
  readonly #statistics: WindowStatistics;
  readonly #likelihoods: LikelihoodStream;
  readonly #features: Float64Array;

  constructor(signalCount: number, windows: WindowLayout, hmms: readonly GmmHmm[]) {
    this.#statistics = new WindowStatistics(signalCount, windows);
    this.#likelihoods = new LikelihoodStream(hmms, windows);
    this.#features = new Float64Array(this.#statistics.featureCount + LIKELIHOOD_FEATURE_COUNT * hmms.length);
  }

  /** Consumes one frame. The returned array is overwritten by the next call. */
  push(frame: Float64Array): Float64Array {
    this.#statistics.push(frame, this.#features);
    this.#likelihoods.push(frame, this.#features, this.#statistics.featureCount);
    return this.#features;
  }
}
