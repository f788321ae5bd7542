import { logSumExp, Random } from '@mi/core';
import { GmmHmm } from '@mi/hmm';
import type { FrameTable } from './frames';
import type { WindowLayout } from './window-statistics';

/** A drive's frames with the target class of each. */
export interface LabeledFrames {
  frames: FrameTable;
  targets: Uint8Array;
}

/** The number of likelihood features of each class. */
export const LIKELIHOOD_FEATURE_COUNT = 2;
const STATE_COUNT = 3;
const MAX_FRAMES_PER_CLASS = 3000;
/** The lower bound on a class's log posterior per frame, since Gaussian tails are too thin for real signals. */
const MIN_LOG_POSTERIOR = -6;

/** Returns a random sample of the runs of one class, each cut to at most `maxLength` frames. */
function sampleSequences(
  drives: readonly LabeledFrames[],
  classIndex: number,
  maxLength: number,
  seed: number,
) {
  const runs: { frames: FrameTable; start: number; length: number }[] = [];
  for (const { frames, targets } of drives) {
    for (let start = targets.indexOf(classIndex); start >= 0; ) {
      let length = 1;
      while (length < maxLength && targets[start + length] === classIndex) length++;
      runs.push({ frames, start, length });
      start = targets.indexOf(classIndex, start + length);
    }
  }
  const sequences: Float64Array[][] = [];
  let frameCount = 0;
  for (const { frames, start, length } of new Random(seed).toShuffled(runs)) {
    if (frameCount >= MAX_FRAMES_PER_CLASS) break;
    sequences.push(
      Array.from({ length }, (_, index) => frames.getFrame(start + index).map((value) => value || 0)),
    );
    frameCount += length;
  }
  return sequences;
}

/** Fits the ergodic HMM of one class to standardized frames. Returns `undefined` if the class has no frame. */
export function fitClassHmm(
  drives: readonly LabeledFrames[],
  classIndex: number,
  { lengths }: WindowLayout,
  seed: number,
): GmmHmm | undefined {
  const sequences = sampleSequences(drives, classIndex, Math.max(...lengths), seed);
  if (sequences.length === 0) return undefined;
  return GmmHmm.fit(sequences, {
    states: STATE_COUNT,
    scale: Array.from(sequences[0][0], () => 1),
    // Consecutive frames are nearly equal, so Gaussians without a variance floor would each fit one maneuver.
    varianceFloor: 0.2,
    prior: 1,
    restarts: 1,
    tolerance: 1e-2,
    seed,
  });
}

/**
 * Runs every class's HMM continuously. A frame's predictive likelihoods are normalized over the classes, and their
 * logarithms are averaged over a short and a long time constant.
 */
export class LikelihoodStream {
  readonly #streams: ReturnType<GmmHmm['stream']>[];
  readonly #totals: Float64Array;
  readonly #increments: Float64Array;
  readonly #averages: Float64Array;
  readonly #minGains: number[];
  #frameCount = 0;

  constructor(hmms: readonly GmmHmm[], { lengths }: WindowLayout) {
    const maxWindowLength = Math.max(...lengths);
    this.#streams = hmms.map((hmm) => hmm.stream());
    this.#totals = new Float64Array(hmms.length);
    this.#increments = new Float64Array(hmms.length);
    this.#averages = new Float64Array(LIKELIHOOD_FEATURE_COUNT * hmms.length);
    this.#minGains = [Math.min(1, 15 / maxWindowLength), 1 / Math.max(4, maxWindowLength / 4)];
  }

  /** Consumes one frame, and writes [LIKELIHOOD_FEATURE_COUNT, classCount] features from `offset` on. */
  push(frame: Float64Array, features: Float64Array, offset: number): void {
    const increments = this.#increments;
    const averages = this.#averages;
    const classCount = increments.length;
    for (let index = 0; index < classCount; index++) {
      const { logLikelihood } = this.#streams[index].push(frame);
      increments[index] = logLikelihood - this.#totals[index];
      this.#totals[index] = logLikelihood;
    }
    const normalizer = logSumExp(increments);
    this.#frameCount++;
    for (let scaleIndex = 0; scaleIndex < LIKELIHOOD_FEATURE_COUNT; scaleIndex++) {
      const gain = Math.max(this.#minGains[scaleIndex], 1 / this.#frameCount);
      for (let index = 0; index < classCount; index++) {
        const column = scaleIndex * classCount + index;
        averages[column] +=
          gain * (Math.max(increments[index] - normalizer, MIN_LOG_POSTERIOR) - averages[column]);
        features[offset + column] = averages[column];
      }
    }
  }
}
