import { clamp, cloneFrozen, type Envelope, MiError, readOptions, readSaved, rule } from '@mi/core';
import { GaussianMixture } from '@mi/gmm';
import { Matrix, solve } from 'ml-matrix';
import { assertExamples, readExample, type TurnExample } from '../frames/examples';
import { RELATIVE_LEVEL_COLUMN, RELATIVE_LEVEL_RATE_COLUMN } from '../frames/frame-source';
import { createPresetRule, PRESETS, type Preset, type PresetSettings } from '../presets';

/** The three stages of a turn, in order. */
export const TURN_STAGES = ['initial', 'keeping', 'reversal'] as const;

/** Steering in, holding the wheel, or steering back. */
export type TurnStage = (typeof TURN_STAGES)[number];

/** A frame's coordinates in the clustering: the gate's signal and its rate, divided by the turn's peak so far. */
export type StagePoint = [level: number, rate: number];

/** The mixture's three Gaussians, in the order of the stages. They share one covariance. */
export interface StageClusters {
  weights: number[];
  means: number[][];
  covariance: number[][];
}

/** The saved form of {@link TurnStages}. */
export interface SavedTurnStages extends Envelope, StageClusters {}

const FORMAT = { format: '@mi/turning/stages', version: 1 };

const INITIAL = 0;
const KEEPING = 1;
const REVERSAL = 2;

/** A turn is unwinding only below this fraction of its peak. */
const UNWINDING_FRACTION = 0.8;
/** A faster change, in peaks per second, is clamped. */
const MAX_RATE = 1;
/** A typical frame of each stage. Starting from these fixes the clusters' order. */
const INITIAL_MEANS: StagePoint[] = [
  [0.8, 0.6],
  [1, 0],
  [0.4, -0.6],
];
/** Stages never revert, so frames must stay in the next stage's cluster this long first. */
const DEBOUNCE_SECONDS = 0.2;
const MAX_POINT_COUNT = 20_000;

/** Tracks a turn's peak, so that turns of any amplitude fall on the same clusters. */
class PeakNormalizer {
  peak = 0;
  level = 0;
  rate = 0;

  push(frame: Float64Array): void {
    if (frame[RELATIVE_LEVEL_COLUMN] > this.peak) this.peak = frame[RELATIVE_LEVEL_COLUMN];
    const scale = Math.max(this.peak, 1);
    this.level = frame[RELATIVE_LEVEL_COLUMN] / scale;
    this.rate = clamp(frame[RELATIVE_LEVEL_RATE_COLUMN] / scale, -MAX_RATE, MAX_RATE);
  }
}

function toStagePoints({ frames }: TurnExample): StagePoint[] {
  const normalizer = new PeakNormalizer();
  return frames.map((frame) => {
    normalizer.push(frame);
    return [normalizer.level, normalizer.rate];
  });
}

/** With a shared covariance, each cluster's log-density is a linear function, up to a common term. */
function computeDiscriminants({ weights, means, covariance }: StageClusters): Float64Array {
  const terms = means.flatMap((center, stage) => {
    const [level, rate] = solve(new Matrix(covariance), Matrix.columnVector(center)).to1DArray();
    return [level, rate, Math.log(weights[stage]) - (level * center[0] + rate * center[1]) / 2];
  });
  return Float64Array.from(terms);
}

/** Tracks one turn's stage, which only advances. */
export class StageStream {
  /** An index into `TURN_STAGES`. */
  stageIndex = INITIAL;
  readonly #discriminants: Float64Array;
  readonly #normalizer = new PeakNormalizer();
  readonly #debounceFrameCount: number;
  readonly #evidence: PresetSettings['evidence'];
  #nextStageFrameCount = 0;

  constructor(clusters: StageClusters, frameRate: number, evidence: PresetSettings['evidence']) {
    this.#evidence = evidence;
    this.#debounceFrameCount = Math.round(DEBOUNCE_SECONDS * frameRate);
    this.#discriminants = computeDiscriminants(clusters);
  }

  /** Whether the detection is confirmed as a turn. */
  get isEstablished(): boolean {
    return this.#normalizer.peak >= 1;
  }

  /** The peak of the gate's signal so far, as a multiple of the level at which a turn is established. */
  get peakLevel(): number {
    return this.#normalizer.peak;
  }

  /** Whether the latest frame is evidence of the turn's class. */
  get isEvidence(): boolean {
    if (this.#evidence === 'initialStage') return this.stageIndex === INITIAL;
    return this.stageIndex !== REVERSAL || this.#normalizer.level >= UNWINDING_FRACTION;
  }

  reset(): void {
    this.stageIndex = INITIAL;
    this.#normalizer.peak = this.#nextStageFrameCount = 0;
  }

  push(frame: Float64Array): TurnStage {
    const wasEstablished = this.isEstablished;
    this.#normalizer.push(frame);
    if (wasEstablished && this.stageIndex !== REVERSAL) {
      const { level, rate } = this.#normalizer;
      const isUnwinding = level < UNWINDING_FRACTION && rate < 0;
      const isInNextStage =
        this.stageIndex === INITIAL
          ? isUnwinding || this.#computeDiscriminant(INITIAL) < this.#computeDiscriminant(KEEPING)
          : isUnwinding && this.#computeDiscriminant(REVERSAL) > this.#computeDiscriminant(KEEPING);
      this.#nextStageFrameCount = isInNextStage ? this.#nextStageFrameCount + 1 : 0;
      if (this.#nextStageFrameCount > this.#debounceFrameCount)
        [this.stageIndex, this.#nextStageFrameCount] = [this.stageIndex + 1, 0];
    }
    return TURN_STAGES[this.stageIndex];
  }

  #computeDiscriminant(stage: number): number {
    const terms = this.#discriminants;
    return (
      terms[3 * stage] * this.#normalizer.level +
      terms[3 * stage + 1] * this.#normalizer.rate +
      terms[3 * stage + 2]
    );
  }
}

/** The initial, keeping and reversal stages, by Gaussian mixture clustering (the paper's Figures 11 to 14). */
export class TurnStages {
  readonly clusters: Readonly<StageClusters>;

  private constructor(clusters: StageClusters) {
    this.clusters = cloneFrozen(clusters);
  }

  /**
   * Clusters the frames of turns.
   *
   * @param turns From `extractTurns`.
   * @throws `INSUFFICIENT_DATA` without turns; `INVALID_INPUT`.
   */
  static fit(turns: readonly TurnExample[]): TurnStages {
    assertExamples('TurnStages.fit', turns);
    const points = turns.flatMap(toStagePoints);
    const stride = Math.ceil(points.length / MAX_POINT_COUNT);
    const sample = [...INITIAL_MEANS, ...points.filter((_, index) => index % stride === 0)];
    const init = new GaussianMixture({
      weights: [1 / 3, 1 / 3, 1 / 3],
      means: INITIAL_MEANS,
      covariances: [
        [0.04, 0],
        [0, 0.04],
      ],
      covariance: 'tied',
    });
    const { weights, means, covariances } = GaussianMixture.fit(sample, {
      init,
      prior: 1,
      tolerance: 1e-3,
    }).toJSON();
    return new TurnStages({ weights, means, covariance: covariances as number[][] });
  }

  /** Restores saved stages. Throws `INVALID_MODEL` or `UNSUPPORTED_VERSION`. */
  static fromJSON(json: unknown): TurnStages {
    const functionName = 'TurnStages.fromJSON';
    const matrix = rule.array(rule.array(rule.number()));
    const rules = { weights: rule.array(rule.number({ above: 0 })), means: matrix, covariance: matrix };
    return readSaved(functionName, json, FORMAT, rules, (clusters) => {
      const { weights, means, covariance } = clusters;
      const assertLength = (name: string, { length }: unknown[], expected: number) => {
        if (length !== expected)
          throw new MiError(
            'SHAPE_MISMATCH',
            functionName,
            `${name} must have ${expected} entries, got ${length}`,
          );
      };
      assertLength('weights', weights, TURN_STAGES.length);
      assertLength('means', means, TURN_STAGES.length);
      assertLength('covariance', covariance, 2);
      for (const [name, rows] of Object.entries({ means, covariance }))
        for (const [index, row] of rows.entries()) assertLength(`${name}[${index}]`, row, 2);
      const determinant = covariance[0][0] * covariance[1][1] - covariance[0][1] * covariance[1][0];
      rule.number({ above: 0 }).check(functionName, 'the determinant of covariance', determinant);
      return new TurnStages(clusters);
    });
  }

  /**
   * Assigns a stage to each frame, causally.
   *
   * @returns Each frame's stage, with the point that was clustered.
   * @throws `INVALID_INPUT`.
   */
  split(turn: TurnExample): { stage: TurnStage; point: StagePoint }[] {
    const points = toStagePoints(readExample('TurnStages.split', 'turn', turn));
    const stream = new StageStream(this.clusters, turn.frameRate, PRESETS.default.evidence);
    return turn.frames.map((frame, index) => ({ stage: stream.push(frame), point: points[index] }));
  }

  /**
   * Keeps the frames that are evidence of a turn's class: all but the unwinding, or under the preset `'paper'` the initial
   * stage.
   *
   * @returns A new example that shares those frames.
   * @throws `INVALID_INPUT`.
   */
  trim(turn: TurnExample, options?: { preset?: Preset }): TurnExample {
    const functionName = 'TurnStages.trim';
    const { preset } = readOptions(functionName, options, { preset: createPresetRule().default('default') });
    const stream = new StageStream(
      this.clusters,
      readExample(functionName, 'turn', turn).frameRate,
      PRESETS[preset].evidence,
    );
    const frames = turn.frames.filter((frame) => {
      stream.push(frame);
      return stream.isEvidence;
    });
    return { ...turn, frames };
  }

  /** Returns plain JSON that {@link TurnStages.fromJSON} loads. */
  toJSON(): SavedTurnStages {
    return { ...FORMAT, ...structuredClone(this.clusters) };
  }
}
