import { FEATURE_NAMES, FeatureStream, getFeatureIndex, isLateral } from '../features/features';
import type { TurnGate } from '../gate/gate';
import { GateStream } from '../gate/gate-stream';

/**
 * The columns of a frame: every feature, mirrored so that the turn is to the left, then the gate's signal and its rate
 * in units of the level at which a turn counts as established.
 */
export const FRAME_COLUMNS = [...FEATURE_NAMES, 'relativeLevel', 'relativeLevelRate'] as const;
export const RELATIVE_LEVEL_COLUMN = 11;
export const RELATIVE_LEVEL_RATE_COLUMN = 12;

/** Holds the feature and gate streams, and resamples a turn's features from `sampleRate` to `frameRate`. */
export class FrameSource {
  readonly features: FeatureStream;
  readonly gate: GateStream;
  readonly #gateFeatureIndex: number;
  readonly #establishedLevel: number;
  readonly #framesPerSample: number;

  constructor({ parameters }: TurnGate, sampleRate: number, frameRate: number) {
    this.features = new FeatureStream(parameters.signals, sampleRate);
    this.gate = new GateStream(parameters, this.features, sampleRate);
    this.#gateFeatureIndex = getFeatureIndex(parameters.signal);
    this.#establishedLevel = parameters.established;
    this.#framesPerSample = frameRate / sampleRate;
  }

  /** Returns a turn's frame count at `sampleOffset` samples after its first sample. */
  getExpectedFrameCount(sampleOffset: number): number {
    return Math.floor(sampleOffset * this.#framesPerSample + 1e-6) + 1;
  }

  /** Fills `frame` from the latest sample. `side` is 1 for a left turn and -1 for a right turn. */
  readFrame(side: number, frame: Float64Array): Float64Array {
    const { values } = this.features;
    for (let feature = 0; feature < values.length; feature++) {
      frame[feature] = isLateral(feature) ? side * values[feature] : values[feature];
    }
    frame[this.#gateFeatureIndex] = side * this.gate.level;
    frame[RELATIVE_LEVEL_COLUMN] = frame[this.#gateFeatureIndex] / this.#establishedLevel;
    frame[RELATIVE_LEVEL_RATE_COLUMN] = (side * this.gate.rate) / this.#establishedLevel;
    return frame;
  }
}
