/** Options of a {@link CommitRule}. */
export interface CommitRuleOptions {
  classCount: number;
  /** The probability that a class must reach. */
  confidence: number;
  /** The weight of the latest frame in the smoothed probabilities, which start from 0. The default, 1, is no smoothing. */
  smoothingGain?: number;
  /** A class that is never committed to. */
  backgroundIndex?: number;
  /** Whether a commitment ends when its probability falls. By default it lasts until `reset`. */
  release?: boolean;
}

/** The value of {@link CommitRule.committedIndex} without a commitment. */
export const NO_COMMITMENT = -1;
/** A commitment is released below this fraction of `confidence`, so that it does not flicker at the threshold. */
const RELEASE_FRACTION = 0.5;

/** Commits to the most probable class once both its probability and its smoothed probability reach `confidence`. */
export class CommitRule {
  /** The class that is committed to, or {@link NO_COMMITMENT}. */
  committedIndex = NO_COMMITMENT;
  readonly #smoothed: Float64Array;
  readonly #confidence: number;
  readonly #smoothingGain: number;
  readonly #backgroundIndex: number;
  readonly #release: boolean;

  constructor({
    classCount,
    confidence,
    smoothingGain = 1,
    backgroundIndex = -1,
    release = false,
  }: CommitRuleOptions) {
    this.#smoothed = new Float64Array(classCount);
    this.#confidence = confidence;
    this.#smoothingGain = smoothingGain;
    this.#backgroundIndex = backgroundIndex;
    this.#release = release;
  }

  /** Ends any commitment and clears the smoothed probabilities. */
  reset(): void {
    this.committedIndex = NO_COMMITMENT;
    this.#smoothed.fill(0);
  }

  /** Consumes one frame's probabilities, which start at `offset`. Returns `committedIndex`. */
  push(probabilities: ArrayLike<number>, offset = 0): number {
    const smoothed = this.#smoothed;
    const gain = this.#smoothingGain;
    let leadingIndex = NO_COMMITMENT;
    let leadingProbability = -1;
    for (let index = 0; index < smoothed.length; index++) {
      smoothed[index] = (1 - gain) * smoothed[index] + gain * probabilities[offset + index];
      if (index === this.#backgroundIndex || smoothed[index] <= leadingProbability) continue;
      leadingIndex = index;
      leadingProbability = smoothed[index];
    }
    if (this.committedIndex !== NO_COMMITMENT) {
      if (!this.#release) return this.committedIndex;
      if (smoothed[this.committedIndex] < RELEASE_FRACTION * this.#confidence)
        this.committedIndex = NO_COMMITMENT;
    }
    if (Math.min(leadingProbability, probabilities[offset + leadingIndex]) >= this.#confidence) {
      this.committedIndex = leadingIndex;
    }
    return this.committedIndex;
  }
}
