import { groupIndicesByLabel, quantile } from '@mi/core';
import { pick } from '@mi/eval';
import type { TurnExample } from '../frames/examples';
import type { Direction } from '../gate/gate';

/** The fraction of a class's turns that makes it one-sided if its label names a side. The rest may be mislabeled. */
const MIN_NAMED_SIDE_FRACTION = 0.75;
/** The fraction that makes a class one-sided if its label names no side. */
const MIN_SIDE_FRACTION = 0.85;
/** If no label names a side, the p-value of the observed sides in a binomial test must not exceed this. */
const MAX_P_VALUE = 0.02;
/** A class with fewer turns is bound to a side only if its label names one. */
const MIN_TURN_COUNT = 3;
const DIRECTIONS = ['left', 'right'] as const;
const COUNTER_STEER_MARGIN_SECONDS = 1;

function groupByClass(turns: readonly TurnExample[]): TurnExample[][] {
  return Array.from(groupIndicesByLabel(turns.map(({ label }) => label)).values(), (indices) =>
    pick(turns, indices),
  );
}

/** Returns the probability of at most `successCount` successes in `trialCount` Bernoulli trials with p = 0.5. */
function computeBinomialTail(successCount: number, trialCount: number): number {
  let logTerm = -trialCount * Math.LN2;
  let total = Math.exp(logTerm);
  for (let count = 1; count <= successCount; count++) {
    logTerm += Math.log((trialCount - count + 1) / count);
    total += Math.exp(logTerm);
  }
  return total;
}

/**
 * Finds the side that each class is bound to. Both layers see turns mirrored, so they cannot tell `L` from `R`. Classes
 * are bound only if both sides have one, because on a single route all sharp turns may go left by chance.
 *
 * @returns One entry per class, in sorted order of the labels; or `undefined` if the labels do not tell sides apart.
 */
export function findClassDirections(turns: readonly TurnExample[]): (Direction | null)[] | undefined {
  let pValue = 1;
  const directions = groupByClass(turns).map((classTurns) => {
    const hasSideInLabel = /left|right/i.test(classTurns[0].label);
    if (!hasSideInLabel && classTurns.length < MIN_TURN_COUNT) return null;
    for (const side of DIRECTIONS) {
      const count = classTurns.filter(({ direction }) => direction === side).length;
      if (count < (hasSideInLabel ? MIN_NAMED_SIDE_FRACTION : MIN_SIDE_FRACTION) * classTurns.length)
        continue;
      pValue *= hasSideInLabel ? 0 : computeBinomialTail(classTurns.length - count, classTurns.length);
      return side;
    }
    return null;
  });
  const hasBothSides = DIRECTIONS.every((side) => directions.includes(side));
  return hasBothSides && pValue <= MAX_P_VALUE ? directions : undefined;
}

/**
 * Finds the classes that steer one way and then back, such as lane changes.
 *
 * @returns For each class, how many seconds to wait for the counter-steer, or 0; or `undefined` if no class has one.
 */
export function findCounterSteerTimeouts(turns: readonly TurnExample[]): number[] | undefined {
  const timeouts = groupByClass(turns).map((classTurns) => {
    const gaps = classTurns.flatMap(({ counterSteerGap }) => counterSteerGap ?? []);
    return 2 * gaps.length > classTurns.length ? quantile(gaps, 0.9) + COUNTER_STEER_MARGIN_SECONDS : 0;
  });
  return timeouts.some((timeout) => timeout > 0) ? timeouts : undefined;
}

/** Sets the probability of classes that are bound to the other side to 0, and normalizes the rest, in place. */
export function restrictToDirection(
  probabilities: Float64Array,
  directions: readonly (Direction | null)[],
  direction: Direction,
): void {
  let total = 0;
  for (let index = 0; index < probabilities.length; index++) {
    const isPossible = (directions[index] ?? direction) === direction;
    probabilities[index] = isPossible ? probabilities[index] + Number.MIN_VALUE : 0;
    total += probabilities[index];
  }
  for (let index = 0; index < probabilities.length; index++) probabilities[index] /= total;
}
