import type { Neurons, Rows } from '../layer/neurons';
import type { GrowthSettings } from '../options';
import type { Density } from './density';

/** What one online step did: added a neuron, updated parameters, pruned a neuron, or nothing. */
export type StepOutcome = 'added' | 'updated' | 'pruned' | 'unchanged';

/** A change in the number of neurons. Plotting `size` against `step` gives the paper's Figure 15. */
export interface GrowthEvent {
  /** The rows learned so far, this one included. */
  step: number;
  change: 'added' | 'pruned';
  /** The number of neurons afterwards. */
  size: number;
}

// Bounds memory: the older half is discarded when the history reaches this length.
const MAX_HISTORY = 20_000;

/** An online learning rule and its state, in scaled units. */
export abstract class Learner {
  steps = 0;
  history: GrowthEvent[] = [];

  constructor(
    readonly neurons: Neurons,
    readonly density: Density,
    readonly settings: GrowthSettings,
  ) {}

  abstract step(input: Float64Array, target: Float64Array): StepOutcome;

  /** Takes a step on each row in turn, until `stepCount` steps have been taken. */
  learnRows({ rowCount, featureCount, outputCount, inputs, targets }: Rows, stepCount: number): void {
    const input = new Float64Array(featureCount);
    const target = new Float64Array(outputCount);
    for (let step = 0; step < stepCount; step++) {
      const row = step % rowCount;
      for (let index = 0; index < featureCount; index++) input[index] = inputs[row * featureCount + index];
      for (let index = 0; index < outputCount; index++) target[index] = targets[row * outputCount + index];
      this.step(input, target);
    }
  }

  recordChange(change: GrowthEvent['change'], size: number): void {
    if (this.history.length >= MAX_HISTORY) this.history.splice(0, MAX_HISTORY / 2);
    this.history.push({ step: this.steps, change, size });
  }
}
