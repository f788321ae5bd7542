import { range } from '@mi/core';

/** Returns each value's rank, from 1. Tied values get the mean of their ranks. */
export function computeRanks(values: Float64Array): Float64Array {
  const order = range(values.length).sort((a, b) => values[a] - values[b]);
  const ranks = new Float64Array(values.length);
  for (let start = 0, end = 0; start < order.length; start = end) {
    while (end < order.length && values[order[end]] === values[order[start]]) end++;
    for (let position = start; position < end; position++) ranks[order[position]] = (start + end + 1) / 2;
  }
  return ranks;
}
