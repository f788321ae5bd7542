import { type Array1d, argMax, MiError, range, readOptions, rule, toDense } from '@mi/core';
import { PCA } from 'ml-pca';

/** The five candidates of the paper's Table 1. */
export const PAPER_CANDIDATES = [
  'steeringAngle',
  'steeringRate',
  'steeringTorque',
  'torqueRate',
  'steeringAcceleration',
] as const;

/** Options of {@link selectSignals}. */
export interface SelectSignalsOptions {
  /** The fraction of the variance that the retained components must explain. The default is 0.85. */
  varianceFraction?: number;
}

/** One row of the paper's Table 1. */
export interface PrincipalComponent<Name extends string = string> {
  variance: number;
  /** The fraction of the total variance. */
  varianceFraction: number;
  cumulativeVarianceFraction: number;
  /** The candidate with the largest absolute loading, among those not assigned to an earlier component. */
  signal: Name;
}

/** The selected signals, and the principal components that they were selected from. */
export interface SignalSelection<Name extends string = string> {
  selected: Name[];
  components: PrincipalComponent<Name>[];
}

/**
 * Selects signals by a PCA of their correlations: one per component needed to explain `varianceFraction`, each the
 * signal that loads most on its component. Constant signals and rows with NaN are ignored.
 *
 * @param candidates [sampleCount] values for each name.
 * @throws `SHAPE_MISMATCH` for different lengths; `INSUFFICIENT_DATA` if no candidate varies.
 */
export function selectSignals<Name extends string>(
  candidates: Partial<Record<Name, Array1d>>,
  options?: SelectSignalsOptions,
): SignalSelection<Name> {
  const functionName = 'selectSignals';
  const { varianceFraction } = readOptions(functionName, options, {
    varianceFraction: rule.number({ above: 0, max: 1 }).default(0.85),
  });
  const columns = Object.entries(rule.required<object>().check(functionName, 'candidates', candidates))
    .filter(([, values]) => values !== undefined)
    .map(([name, values]) => ({
      name: name as Name,
      values: toDense(functionName, name, values, { rank: 1, values: 'missing' }).data,
    }));
  const length = columns[0]?.values.length ?? 0;
  const mismatched = columns.find(({ values }) => values.length !== length);
  if (mismatched) {
    throw new MiError(
      'SHAPE_MISMATCH',
      functionName,
      `${mismatched.name} must have ${length} values to match ${columns[0].name}, got ${mismatched.values.length}`,
    );
  }
  const rows = range(length).filter((row) => columns.every(({ values }) => !Number.isNaN(values[row])));
  const varyingColumns = columns.filter(({ values }) => rows.some((row) => values[row] !== values[rows[0]]));
  if (varyingColumns.length === 0)
    throw new MiError('INSUFFICIENT_DATA', functionName, 'no candidate varies over the rows without NaN');

  const table = rows.map((row) => varyingColumns.map(({ values }) => values[row]));
  const pca = new PCA(table, { scale: true, method: 'covarianceMatrix' });
  const [loadings, varianceFractions, cumulativeFractions] = [
    pca.getLoadings(),
    pca.getExplainedVariance(),
    pca.getCumulativeVariance(),
  ];
  const assignedColumns = new Set<number>();
  const components = pca.getEigenvalues().map((variance, index) => {
    const bestColumn = argMax(
      loadings.getRow(index).map((loading, column) => (assignedColumns.has(column) ? -1 : Math.abs(loading))),
    );
    assignedColumns.add(bestColumn);
    return {
      variance,
      varianceFraction: varianceFractions[index],
      cumulativeVarianceFraction: cumulativeFractions[index],
      signal: varyingColumns[bestColumn].name,
    };
  });
  const retained = components.filter(
    (component) =>
      component.cumulativeVarianceFraction - component.varianceFraction < varianceFraction - 1e-12,
  );
  return { selected: retained.map(({ signal }) => signal), components };
}
