import type { SignalName } from '@mi/core';

/** In a turn, these signals have the same sign. The first that a log has is the reference for the others. */
const LATERAL_SIGNALS = ['steeringAngle', 'yawRate', 'lateralAcceleration'] as const;
const MAX_INVERTED_SIMILARITY = -0.3;

/** Accumulates the cosine similarities of a log's lateral signals, to find those with the opposite sign convention. */
export class PolarityCheck {
  readonly #reference?: SignalName;
  readonly #sums: { signal: SignalName; product: number; referenceEnergy: number; energy: number }[];

  constructor(signalNames: readonly string[]) {
    const [reference, ...others] = LATERAL_SIGNALS.filter((signal) => signalNames.includes(signal));
    this.#reference = reference;
    this.#sums = others.map((signal) => ({ signal, product: 0, referenceEnergy: 0, energy: 0 }));
  }

  add(signals: Record<string, Float64Array>): void {
    const reference = signals[this.#reference ?? ''];
    for (const sums of this.#sums) {
      const values = signals[sums.signal];
      let { product, referenceEnergy, energy } = sums;
      for (let index = 0; index < values.length; index++) {
        if (Number.isNaN(reference[index] + values[index])) continue;
        product += reference[index] * values[index];
        referenceEnergy += reference[index] * reference[index];
        energy += values[index] * values[index];
      }
      Object.assign(sums, { product, referenceEnergy, energy });
    }
  }

  /** Returns the signals whose sign is opposite to the reference's. */
  findInvertedSignals(): SignalName[] {
    return this.#sums
      .filter(
        ({ product, referenceEnergy, energy }) =>
          product / Math.sqrt(referenceEnergy * energy) < MAX_INVERTED_SIMILARITY,
      )
      .map(({ signal }) => signal);
  }

  getNotes(): string[] {
    return this.findInvertedSignals().map(
      (signal) =>
        `${signal} and ${this.#reference} have opposite signs; set scale to -1 for the one in which right is positive`,
    );
  }
}
