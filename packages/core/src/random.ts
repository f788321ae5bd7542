import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plusFromState } from 'pure-rand/generator/xoroshiro128plus';
import { type Rule, rule } from './rules';

/** The default of every `seed` option. */
export const DEFAULT_SEED = 1;

/** Returns the rule of every `seed` option. */
export function createSeedRule(): Rule<number> {
  return rule.integer({ min: 0, max: 2 ** 32 - 1 }).default(DEFAULT_SEED);
}

// The finalizer of MurmurHash3, so that seeds 1 and 2 give unrelated streams from the first draw.
function mixHash32(word: number): number {
  const firstRound = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const secondRound = Math.imul(firstRound ^ (firstRound >>> 13), 0xc2b2ae35);
  return secondRound ^ (secondRound >>> 16);
}

/** Derives the seed of one subtask, such as `childSeed(seed, 'fold', 2)`, so that no result depends on the order of subtasks. */
export function childSeed(seed: number, ...path: (string | number)[]): number {
  let hash = mixHash32(seed ^ 0x9e3779b9);
  for (const character of JSON.stringify(path)) hash = mixHash32(hash + (character.codePointAt(0) ?? 0));
  return hash >>> 0;
}

/** Seeded random numbers. */
export class Random {
  readonly #generator: ReturnType<typeof xoroshiro128plusFromState>;

  /** Starts from a seed, or continues from an earlier {@link Random.state}. */
  constructor(seed: number | readonly number[] = DEFAULT_SEED) {
    const state =
      typeof seed === 'number'
        ? [1, 2, 3, 4].map((word) => mixHash32(mixHash32(seed) + word * 0x9e3779b9))
        : seed;
    this.#generator = xoroshiro128plusFromState(state);
  }

  /** The generator's state, which the constructor accepts. */
  get state(): number[] {
    return [...this.#generator.getState()];
  }

  /** Draws a number from `low` up to, but not including, `high`. */
  uniform(low = 0, high = 1): number {
    return low + (high - low) * uniformFloat64(this.#generator);
  }

  /** Draws an integer from 0 to `count` - 1. */
  integer(count: number): number {
    return uniformInt(this.#generator, 0, count - 1);
  }

  /** Draws from a normal distribution, by the Box-Muller transform. */
  normal(mean = 0, deviation = 1): number {
    const radius = Math.sqrt(-2 * Math.log(1 - this.uniform()));
    return mean + deviation * radius * Math.cos(2 * Math.PI * this.uniform());
  }

  /** Draws an index with a probability proportional to its entry in `weights`. */
  sampleIndex(weights: ArrayLike<number>): number {
    let total = 0;
    for (let index = 0; index < weights.length; index++) total += weights[index];
    let remaining = this.uniform(0, total);
    let selectedIndex = 0;
    for (let index = 0; index < weights.length && remaining >= 0; index++) {
      if (weights[index] > 0) selectedIndex = index;
      remaining -= weights[index];
    }
    return selectedIndex;
  }

  /** Returns a copy of `items` in random order. */
  toShuffled<Item>(items: ArrayLike<Item>): Item[] {
    const order = Array.from(items);
    for (let index = order.length - 1; index > 0; index--) {
      const swapIndex = this.integer(index + 1);
      [order[index], order[swapIndex]] = [order[swapIndex], order[index]];
    }
    return order;
  }
}
