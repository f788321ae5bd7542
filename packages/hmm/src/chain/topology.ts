import { MiError, Rule, range, rule, sum } from '@mi/core';
import { ProbabilityTable } from '@mi/gmm/em';

/**
 * The allowed transitions: all (`'ergodic'`); starting in state 0, to the same or the next state (`'leftRight'`); or
 * those that are true or 1 in a [states, states] mask.
 */
export type Topology = 'ergodic' | 'leftRight' | readonly (readonly (boolean | number)[])[];

/** The maximum number of states of a model. */
export const MAX_STATE_COUNT = 2048;
const MAX_NODE_COUNT = 65_536;

/** Returns the rule of the `topology` option. */
export function createTopologyRule(): Rule<Topology> {
  const nameRule = rule.predicate<Topology>(
    '"ergodic", "leftRight" or a mask',
    (value) => value === 'ergodic' || value === 'leftRight',
  );
  const maskRule = rule.array(rule.array(rule.oneOf([true, false, 1, 0])));
  return new Rule((value, context) => (Array.isArray(value) ? maskRule : nameRule).read(value, context));
}

/** Returns the rule of `minDurations`: one number for all states, or one per state. */
export function createMinDurationsRule(): Rule<number | number[]> {
  const durationRule = rule.integer({ min: 1, max: MAX_NODE_COUNT });
  return new Rule((value, context) =>
    (typeof value === 'object' ? rule.array(durationRule) : durationRule).read(value, context),
  );
}

/**
 * Expands validated `minDurations` to one per state.
 *
 * @throws `SHAPE_MISMATCH` for an array of another length; `LIMIT_EXCEEDED` if they sum to more than 65,536.
 */
export function expandMinDurations(
  functionName: string,
  stateCount: number,
  minDurations: number | readonly number[] = 1,
): number[] {
  const durations =
    typeof minDurations === 'number' ? new Array<number>(stateCount).fill(minDurations) : [...minDurations];
  if (durations.length !== stateCount) {
    const message = `minDurations must have ${stateCount} entries, one per state, got ${durations.length}`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  if (sum(durations) <= MAX_NODE_COUNT) return durations;
  const message = `minDurations must sum to at most ${MAX_NODE_COUNT} frames over all states, got ${sum(durations)}`;
  throw new MiError('LIMIT_EXCEEDED', functionName, message);
}

/**
 * Returns the start and transition probabilities under which everything that `topology` allows is equally likely.
 *
 * @throws `INVALID_OPTION` for a mask of another size or with an empty row.
 */
export function createUniformProbabilities(functionName: string, stateCount: number, topology: Topology) {
  const mask =
    typeof topology === 'string'
      ? range(stateCount).map((from) =>
          range(stateCount).map((to) => topology === 'ergodic' || to === from || to === from + 1),
        )
      : topology;
  if (mask.length !== stateCount) {
    const message = `topology must have ${stateCount} rows, one per state, got ${mask.length}`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  const matrix = new Float64Array(stateCount ** 2);
  for (const [from, row] of mask.entries()) {
    if (row.length !== stateCount) {
      const message = `topology[${from}] must have ${stateCount} entries, one per state, got ${row.length}`;
      throw new MiError('INVALID_OPTION', functionName, message);
    }
    const allowedCount = sum(row.map(Number));
    if (allowedCount === 0) {
      const message = `topology[${from}] must have a nonzero entry, such as a self-transition`;
      throw new MiError('INVALID_OPTION', functionName, message);
    }
    for (let to = 0; to < stateCount; to++) matrix[from * stateCount + to] = Number(row[to]) / allowedCount;
  }
  const start = new Float64Array(stateCount).map((_, state) =>
    topology === 'leftRight' ? Number(state === 0) : 1 / stateCount,
  );
  return {
    start: new ProbabilityTable(start, [stateCount]),
    matrix: new ProbabilityTable(matrix, [stateCount, stateCount]),
  };
}
