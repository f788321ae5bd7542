import type { GmmHmm } from '@mi/hmm';
import { type FeatureName, getFeatureIndex } from '../features/features';
import type { TurnExample } from '../frames/examples';

/** Runs each class's GHMM over one turn. */
export class GhmmStream {
  readonly #getModels: () => readonly GmmHmm[];
  readonly #columns: number[];
  readonly #observation: Float64Array;
  readonly #logLikelihoods: Float64Array;
  #models: readonly GmmHmm[] = [];
  #streams: ReturnType<GmmHmm['stream']>[] = [];

  constructor(features: readonly FeatureName[], getModels: () => readonly GmmHmm[]) {
    this.#getModels = getModels;
    this.#columns = features.map(getFeatureIndex);
    this.#observation = new Float64Array(features.length);
    this.#logLikelihoods = new Float64Array(getModels().length);
    this.reset();
  }

  reset(): void {
    // Online learning replaces the models, which takes effect at the next turn.
    if (this.#models !== this.#getModels()) {
      this.#models = this.#getModels();
      this.#streams = this.#models.map((model) => model.stream());
    }
    for (const stream of this.#streams) stream.reset();
  }

  push(frame: Float64Array): Float64Array {
    const observation = this.#observation;
    for (let index = 0; index < observation.length; index++) observation[index] = frame[this.#columns[index]];
    for (let index = 0; index < this.#streams.length; index++) {
      this.#logLikelihoods[index] = this.#streams[index].push(observation).logLikelihood;
    }
    return this.#logLikelihoods;
  }

  trace({ frames }: TurnExample): Float64Array[] {
    this.reset();
    return frames.map((frame) => this.push(frame).slice());
  }
}
