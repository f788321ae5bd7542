import { mean, quantile } from '@mi/core';

/** How often a channel is measured. */
export interface RateEstimate {
  sampleRate: number;
  /** The 90th percentile of the time steps, in seconds. */
  upperStep: number;
  /** The fraction of measurements with the same time as their predecessor. */
  duplicateFraction: number;
}

/** The rate is estimated from the start of a log, so that truncating a long log changes none of its samples. */
const SAMPLED_STEP_COUNT = 2000;

/** Returns the default of the option `maxGap`, in seconds, for a signal with time step `step`. */
export function getDefaultMaxGap(step: number): number {
  return Math.max(0.3, 2.5 * step);
}

/** Returns the rate of nearly uniform steps, rounded to the fewest digits that do not drift from the measurements. */
function estimateUniformRate(steps: number[], medianStep: number): number | undefined {
  const inliers = steps.filter((step) => Math.abs(step - medianStep) < medianStep / 3);
  if (inliers.length < 0.9 * steps.length) return undefined;
  const rate = 1 / mean(inliers);
  const roundedRates = [2, 3, 4, 5, 6].map((digitCount) => Number(rate.toPrecision(digitCount)));
  return roundedRates.find((rounded) => Math.abs(rounded / rate - 1) < Math.min(0.01, 0.25 / inliers.length));
}

/** Uses the median step if it dominates (missing or extra rows), and otherwise the mean step (jitter or bursts). */
function estimateIrregularRate(steps: number[], medianStep: number, upperStep: number): number {
  const meanStep = mean(steps.filter((step) => step <= getDefaultMaxGap(upperStep)));
  const nearMedian = steps.filter((step) => Math.abs(step - medianStep) < medianStep / 20);
  const isMedianDominant = nearMedian.length > 0.4 * steps.length && medianStep > meanStep / 2;
  return Number((1 / (isMedianDominant ? medianStep : meanStep)).toPrecision(2));
}

/** Collects the first time steps of a series. */
export class StepSampler {
  readonly #steps: number[] = [];
  #duplicateCount = 0;
  #previousTime = Number.NaN;

  get isFull(): boolean {
    return this.#steps.length >= SAMPLED_STEP_COUNT;
  }

  add(time: number): void {
    if (Number.isNaN(time)) return;
    const step = time - this.#previousTime;
    if (step > 0 && step < Infinity) this.#steps.push(step);
    else if (step === 0) this.#duplicateCount++;
    this.#previousTime = time;
  }

  addAll(times: Float64Array): void {
    for (let index = 0; index < times.length && !this.isFull; index++) this.add(times[index]);
  }

  /** Returns undefined if the time never advanced. */
  estimateRate(): RateEstimate | undefined {
    const steps = this.#steps;
    if (steps.length === 0) return undefined;
    const medianStep = quantile(steps, 0.5);
    const upperStep = Math.min(quantile(steps, 0.9), Math.max(10 * medianStep, 0.1));
    return {
      sampleRate:
        estimateUniformRate(steps, medianStep) ?? estimateIrregularRate(steps, medianStep, upperStep),
      upperStep,
      duplicateFraction: this.#duplicateCount / (this.#duplicateCount + steps.length),
    };
  }
}
