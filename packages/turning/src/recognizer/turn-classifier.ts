import { argMax } from '@mi/core';
import { STRAIGHT } from '../data/drives';
import { restrictToDirection } from '../decision/class-directions';
import type { RbfLayerStream } from '../decision/rbf-layer';
import type { Direction } from '../gate/gate';
import { PRESETS } from '../presets';
import { StageStream } from '../stages/stages';
import type { Decision } from './decision';
import type { TurnModel } from './model';

/** Creates a record with a number per key, in which any text is safe as a key. */
export const createRecord = (keys: readonly string[], getValue: (key: string) => number) =>
  Object.fromEntries(keys.map((key) => [key, getValue(key)]));

/** Runs one turn's frames through the stages and both layers, and holds the latest result. */
export class TurnClassifier {
  frameCount = 0;
  direction: Direction = 'left';
  /** The index of the most probable class. */
  classIndex = 0;
  /** The probability of each class. The next frame overwrites it. */
  classProbabilities: Float64Array;
  probabilities: Decision['probabilities'];
  logLikelihoods: Decision['probabilities'];
  readonly stages: StageStream;

  readonly #model: TurnModel;
  readonly #classes: readonly string[];
  readonly #zeroProbabilities: Decision['probabilities'];
  readonly #zeroLogLikelihoods: Decision['probabilities'];
  readonly #lower: ReturnType<TurnModel['lower']['stream']>;
  readonly #upper: RbfLayerStream;

  constructor(model: TurnModel) {
    this.#model = model;
    this.#classes = model.upper.classes;
    this.stages = new StageStream(model.stages.clusters, model.frameRate, PRESETS[model.preset].evidence);
    this.#lower = model.lower.stream();
    this.#upper = model.upper.stream();
    this.classProbabilities = new Float64Array(this.#classes.length);
    this.probabilities = this.#zeroProbabilities = createRecord([STRAIGHT, ...this.#classes], () => 0);
    this.logLikelihoods = this.#zeroLogLikelihoods = createRecord(this.#classes, () => 0);
  }

  get label(): string {
    return this.#classes[this.classIndex];
  }

  beginTurn(direction: Direction): void {
    this.direction = direction;
    this.frameCount = 0;
    this.stages.reset();
    this.#lower.reset();
    this.#upper.reset();
  }

  /** Consumes one frame. Returns whether it was evidence, so that the layers ran. */
  push(frame: Float64Array): boolean {
    this.frameCount++;
    this.stages.push(frame);
    if (!this.stages.isEvidence) return false;
    const classLogLikelihoods = this.#lower.push(frame);
    const classProbabilities = this.#upper.push(frame, classLogLikelihoods);
    if (this.#model.directions)
      restrictToDirection(classProbabilities, this.#model.directions, this.direction);
    // Copies, because earlier decisions keep their records.
    const probabilities = { ...this.#zeroProbabilities };
    const logLikelihoods = { ...this.#zeroLogLikelihoods };
    const classes = this.#classes;
    for (let index = 0; index < classes.length; index++) {
      probabilities[classes[index]] = classProbabilities[index];
      logLikelihoods[classes[index]] = classLogLikelihoods[index];
    }
    this.classIndex = argMax(classProbabilities);
    this.classProbabilities = classProbabilities;
    this.probabilities = probabilities;
    this.logLikelihoods = logLikelihoods;
    return true;
  }
}
