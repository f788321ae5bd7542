import type { Neurons } from '../layer/neurons';
import type { GrowthSettings } from '../options';
import { computeMoments, createLogOverlap, type Density, type LogOverlap } from './density';
import { computeSquaredDistance, NeuronFilter } from './kalman';
import { Learner, type StepOutcome } from './learner';
import { computeLogNorm, computeLogSignificance } from './significance';

/** The sequential GGAP algorithm, which adapts only the nearest neuron. */
export class NearestLearner extends Learner {
  /** The Kalman covariance of each neuron. */
  covariances: Float64Array[] = [];
  /** The errors of the latest step, before its update. */
  readonly errors: Float64Array;
  readonly filter: NeuronFilter;
  readonly #logOverlap: LogOverlap;
  readonly #moments: ReturnType<typeof computeMoments>;
  readonly #parameters: Float64Array;
  readonly #logMinSignificance: number;
  readonly #logMinError: number;
  #distanceThreshold: number;

  constructor(neurons: Neurons, density: Density, settings: GrowthSettings) {
    super(neurons, density, settings);
    this.filter = new NeuronFilter(neurons.parameterCount, settings.processNoise);
    this.#logOverlap = createLogOverlap(density);
    this.#moments = computeMoments(density);
    this.#parameters = new Float64Array(neurons.parameterCount);
    this.errors = new Float64Array(neurons.bias.length);
    this.#logMinSignificance = Math.log(settings.minSignificance);
    this.#logMinError = Math.log(settings.minError);
    this.#distanceThreshold = settings.maxDistance;
  }

  step(input: Float64Array, target: Float64Array): StepOutcome {
    const { neurons, settings, errors } = this;
    const nearest = neurons.computeOutputs(input, errors);
    for (let index = 0; index < errors.length; index++) errors[index] = target[index] - errors[index];
    this.steps++;

    if (neurons.size === 0) {
      // Distances grow with the dimension count, so `maxDistance` alone would give activations near 0.
      const distance = Math.max(settings.maxDistance, Math.sqrt(input.length) / 4);
      return this.#tryAddNeuron(input, distance) ? 'added' : 'unchanged';
    }
    const parameters = this.#parameters;
    if (neurons.size < settings.maxNeurons) {
      const distance = Math.sqrt(computeSquaredDistance(neurons.read(nearest, parameters), input));
      // An outlier far outside the unit box would otherwise get a neuron that covers every other one.
      if (this.#isNovel(distance) && this.#tryAddNeuron(input, Math.min(distance, Math.sqrt(input.length))))
        return 'added';
    }

    this.filter.update(neurons.read(nearest, parameters), this.covariances[nearest], input, errors);
    neurons.write(nearest, parameters);
    if (!settings.prune || this.#isSignificant()) return 'updated';
    neurons.remove(nearest);
    this.covariances[nearest] = this.covariances[neurons.size];
    this.covariances.pop();
    this.recordChange('pruned', neurons.size);
    return 'pruned';
  }

  /** The distance condition of equation 12. The threshold only falls, so it is recomputed only when the cached value rejects the row. */
  #isNovel(distance: number): boolean {
    const { maxDistance, minDistance, decay } = this.settings;
    if (distance <= minDistance) return false;
    if (distance <= this.#distanceThreshold) this.#distanceThreshold = maxDistance * decay ** this.steps;
    return distance > this.#distanceThreshold;
  }

  /** Adds the neuron of equation 11 if it meets the growth criterion. */
  #tryAddNeuron(input: Float64Array, distance: number): boolean {
    const { growth, norm, overlap } = this.settings;
    const logError = computeLogNorm(this.errors, 0, norm);
    if (logError <= this.#logMinError || logError <= this.#logMinSignificance) return false;
    const parameters = this.#parameters;
    parameters.set(input);
    parameters[input.length] = overlap * distance;
    parameters.set(this.errors, input.length + 1);
    if (growth === 'significance' && !this.#isSignificant()) return false;
    this.neurons.add(parameters);
    this.covariances.push(this.filter.createInitialCovariance());
    this.recordChange('added', this.neurons.size);
    return true;
  }

  #isSignificant(): boolean {
    const parameters = this.#parameters;
    const { featureCount } = this.neurons;
    const { norm } = this.settings;
    const { mean, totalVariance } = this.#moments;
    // Jensen's inequality gives a lower bound that nearly every neuron passes, which avoids the integral.
    const exponent =
      (computeSquaredDistance(parameters, mean) + totalVariance) / parameters[featureCount] ** 2;
    if (computeLogNorm(parameters, featureCount + 1, norm) - exponent >= this.#logMinSignificance)
      return true;
    return (
      computeLogSignificance(parameters, featureCount, this.#logOverlap, norm) >= this.#logMinSignificance
    );
  }
}
