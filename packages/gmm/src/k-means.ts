import {
  type Array2d,
  createSeedRule,
  MiError,
  type NdArray,
  Random,
  range,
  readOptions,
  rule,
  sum,
  toDense,
  toNdArray,
} from '@mi/core';
import { workspaces } from './kernels';

/** The options of {@link kMeans}. */
export interface KMeansOptions {
  /** The number of clusters. */
  clusters: number;
  /** The maximum number of iterations of Lloyd's algorithm. The default is 100. */
  maxIterations?: number;
  /** Seeds the k-means++ initialization. The default is 1. */
  seed?: number;
}

/** The result of {@link kMeans}. */
export interface KMeansResult {
  /** [clusters, dimensions]. An empty cluster keeps its previous center. */
  centers: NdArray;
  /** The cluster index of each row. */
  labels: number[];
  /** The sum of squared distances from rows to their centers. */
  inertia: number;
  /** Whether the last iteration changed no label. */
  converged: boolean;
}

/**
 * Clusters rows by Euclidean distance, with greedy k-means++ initialization and Lloyd's algorithm.
 *
 * @param rows [rowCount, dimensionCount], finite.
 * @returns The centers and each row's cluster.
 * @throws `INSUFFICIENT_DATA` for fewer rows than clusters; `NON_FINITE` for NaN, infinity or overflowing distances.
 */
export function kMeans(rows: Array2d, options: KMeansOptions): KMeansResult {
  const functionName = 'kMeans';
  const { clusters, maxIterations, seed } = readOptions(functionName, options, {
    clusters: rule.integer({ min: 1 }),
    maxIterations: rule.integer({ min: 0 }).default(100),
    seed: createSeedRule(),
  });
  const { data, shape } = toDense(functionName, 'rows', rows, { rank: 2 });
  const [rowCount, dimensionCount] = shape;
  if (rowCount < clusters) {
    const message = `clusters (${clusters}) must not exceed the number of rows (${rowCount})`;
    throw new MiError('INSUFFICIENT_DATA', functionName, message);
  }
  if (dimensionCount === 0)
    throw new MiError('INSUFFICIENT_DATA', functionName, 'rows must have at least one column, got 0');
  const result = clusterRows(data, dimensionCount, clusters, maxIterations, new Random(seed));
  if (Number.isFinite(result.inertia)) return result;
  throw new MiError(
    'NON_FINITE',
    functionName,
    'the squared distances between rows overflow; use smaller units',
  );
}

/**
 * Runs {@link kMeans} on validated row-major data. With fewer distinct rows than clusters, some centers coincide.
 *
 * @param fixedLabels The cluster to which each row is constrained, or NaN where it is free.
 */
export function clusterRows(
  rows: Float64Array,
  dimensionCount: number,
  clusterCount: number,
  maxIterations: number,
  random: Random,
  fixedLabels?: Float64Array,
): KMeansResult {
  const rowCount = rows.length / dimensionCount;
  const centers = new Float64Array(clusterCount * dimensionCount);
  using workspace = workspaces.acquire();
  const [rowsAddress, centersAddress] = [workspace.copyF64(rows), workspace.allocateF64(centers.length)];
  const [labelsAddress, distancesAddress] = [
    workspace.allocateF64(rowCount + 1),
    workspace.allocateF64(rowCount + 1),
  ];
  const labels = workspace.viewF64(labelsAddress, rowCount);
  const distances = workspace.viewF64(distancesAddress, rowCount);
  const assignRows = (candidates: Float64Array) => {
    workspace.heap.float64.set(candidates, centersAddress / 8);
    workspace.exports.findNearestCenters(
      rowsAddress,
      rowCount,
      dimensionCount,
      centersAddress,
      candidates.length / dimensionCount,
      labelsAddress,
      distancesAddress,
    );
    for (let row = 0; fixedLabels && row < rowCount; row++)
      if (fixedLabels[row] >= 0) labels[row] = fixedLabels[row];
    return distances;
  };

  const fixedCounts = fixedLabels && updateCenters(rows, dimensionCount, fixedLabels, centers);
  const isSeeded = range(clusterCount).map((cluster) => Boolean(fixedCounts?.[cluster]));
  seedCenters(rows, dimensionCount, centers, isSeeded, random, assignRows);
  const previousLabels = new Float64Array(rowCount);
  let converged = false;
  assignRows(centers);
  for (let iteration = 0; iteration < maxIterations && !converged; iteration++) {
    updateCenters(rows, dimensionCount, labels, centers);
    previousLabels.set(labels);
    assignRows(centers);
    converged = labels.every((label, row) => label === previousLabels[row]);
  }
  return {
    centers: toNdArray(centers, [clusterCount, dimensionCount]),
    labels: Array.from(labels),
    inertia: sum(distances),
    converged,
  };
}

/**
 * Writes the centers that are not seeded yet, by greedy k-means++: it draws several candidates in proportion to their
 * squared distance from the nearest center, and keeps the one with the lowest inertia.
 */
function seedCenters(
  rows: Float64Array,
  dimensionCount: number,
  centers: Float64Array,
  isSeeded: readonly boolean[],
  random: Random,
  computeDistances: (center: Float64Array) => Float64Array,
): void {
  const rowCount = rows.length / dimensionCount;
  const getRow = (matrix: Float64Array, row: number) =>
    matrix.subarray(row * dimensionCount, (row + 1) * dimensionCount);
  const minDistances = new Float64Array(rowCount).fill(Infinity);
  const drawCenter = () => {
    let best = { center: getRow(rows, 0), inertia: Infinity };
    for (let trial = 0; trial < 2 + Math.log(isSeeded.length); trial++) {
      const center = getRow(rows, random.sampleIndex(minDistances));
      const distances = computeDistances(center);
      let inertia = 0;
      for (let row = 0; row < rowCount; row++) inertia += Math.min(minDistances[row], distances[row]);
      if (inertia < best.inertia) best = { center, inertia };
    }
    return best.center;
  };
  const seededFirst = range(isSeeded.length).sort((a, b) => Number(isSeeded[b]) - Number(isSeeded[a]));
  for (const [index, cluster] of seededFirst.entries()) {
    if (!isSeeded[cluster])
      centers.set(
        index === 0 ? getRow(rows, random.integer(rowCount)) : drawCenter(),
        cluster * dimensionCount,
      );
    const distances = computeDistances(getRow(centers, cluster));
    for (let row = 0; row < rowCount; row++) minDistances[row] = Math.min(minDistances[row], distances[row]);
  }
}

/** Moves each center to the mean of its rows, ignoring rows labeled NaN. Returns the row count of each cluster. */
function updateCenters(
  rows: Float64Array,
  dimensionCount: number,
  labels: Float64Array,
  centers: Float64Array,
): Int32Array {
  const sums = new Float64Array(centers.length);
  const counts = new Int32Array(centers.length / dimensionCount);
  for (let row = 0; row < labels.length; row++) {
    if (Number.isNaN(labels[row])) continue;
    const label = labels[row] | 0;
    counts[label]++;
    for (let index = 0; index < dimensionCount; index++)
      sums[label * dimensionCount + index] += rows[row * dimensionCount + index];
  }
  for (let index = 0; index < centers.length; index++) {
    const count = counts[Math.floor(index / dimensionCount)];
    if (count > 0) centers[index] = sums[index] / count;
  }
  return counts;
}
