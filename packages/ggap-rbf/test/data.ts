import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { childSeed, Random, range, rowsOf, Scaler } from '@mi/core';
import { pick, rootMeanSquareError } from '@mi/eval';
import { Matrix, solve } from 'ml-matrix';
import { GgapRbf, type GgapRbfOptions } from '../src';

/** Simulated rows of Friedman's first problem: five inputs matter, and the noise has a deviation of 1. */
export function generateFriedman(rowCount: number, featureCount = 5, seed = 1) {
  const random = new Random(seed);
  const inputs = range(rowCount).map(() => range(featureCount).map(() => random.uniform()));
  const targets = inputs.map(
    ([a, b, c, d, e]) =>
      10 * Math.sin(Math.PI * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e + random.normal(),
  );
  return { inputs, targets };
}

const CLASSIC = {
  Abalone: {
    file: 'abalone.csv',
    trainingRowCount: 3000,
    parse: (rows: string[][]) => rows.map(([sex, ...rest]) => ['MFI'.indexOf(sex), ...rest.map(Number)]),
  },
  'Auto-MPG': {
    file: 'auto-mpg.csv',
    trainingRowCount: 320,
    parse: ([_header, ...rows]: string[][]) =>
      rows
        .filter((row) => !row.includes(''))
        .map((row) => [...row.slice(1, 7), ['usa', 'europe', 'japan'].indexOf(row[7]), row[0]].map(Number)),
  },
};

/** Fifteen random splits of a public data set, scaled to [0, 1] as in the published figures. */
export function createClassicSplits(directory: string, name: keyof typeof CLASSIC) {
  const { file, trainingRowCount, parse } = CLASSIC[name];
  const lines = readFileSync(join(directory, 'classic', file), 'utf8')
    .trim()
    .split(/\r?\n/);
  const raw = parse(lines.map((line) => line.split(',')));
  const rows = rowsOf(Scaler.fit(raw, { method: 'minMax' }).transform(raw));
  const selectRows = (indices: number[]) => ({
    inputs: pick(rows, indices).map((row) => row.subarray(0, -1)),
    targets: pick(rows, indices).map((row) => row[row.length - 1]),
  });
  return range(15).map((split) => {
    const order = new Random(childSeed(1, 'split', split)).toShuffled(range(rows.length));
    return {
      trainingSet: selectRows(order.slice(0, trainingRowCount)),
      testSet: selectRows(order.slice(trainingRowCount)),
    };
  });
}

/** The test error and the size of a network on each split. */
export function scoreSplits(splits: ReturnType<typeof createClassicSplits>, options: GgapRbfOptions) {
  return splits.map(({ trainingSet, testSet }) => {
    const network = GgapRbf.fit(trainingSet.inputs, trainingSet.targets, options);
    return {
      error: rootMeanSquareError(testSet.targets, network.predict(testSet.inputs)),
      size: network.size,
    };
  });
}

/** The test error of linear regression on each split. */
export function computeLinearErrors(
  splits: Record<'trainingSet' | 'testSet', { inputs: Iterable<number>[]; targets: number[] }>[],
): number[] {
  const createDesignMatrix = (inputs: Iterable<number>[]) => new Matrix(inputs.map((input) => [1, ...input]));
  return splits.map(({ trainingSet, testSet }) => {
    const coefficients = solve(
      createDesignMatrix(trainingSet.inputs),
      Matrix.columnVector(trainingSet.targets),
    );
    return rootMeanSquareError(
      testSet.targets,
      createDesignMatrix(testSet.inputs).mmul(coefficients).to1DArray(),
    );
  });
}

/**
 * The simulated Mackey-Glass series with delay 17, by fourth-order Runge-Kutta steps of 0.1 from x(0) = 1.2. Inputs are
 * x(t), x(t - 6), x(t - 12) and x(t - 18), and the target is x(t + 85): 3,000 training rows from t = 201, then 500.
 */
export function generateMackeyGlass(initialValue = 1.2) {
  const stepsPerUnit = 10;
  const delaySteps = 17 * stepsPerUnit;
  const step = 1 / stepsPerUnit;
  const series = [initialValue];
  for (const index of range(3800 * stepsPerUnit)) {
    const delayed = series[index - delaySteps] ?? 0;
    const computeDerivative = (x: number) => (0.2 * delayed) / (1 + delayed ** 10) - 0.1 * x;
    const x = series[index];
    const k1 = computeDerivative(x);
    const k2 = computeDerivative(x + (step * k1) / 2);
    const k3 = computeDerivative(x + (step * k2) / 2);
    const k4 = computeDerivative(x + step * k3);
    series.push(x + (step * (k1 + 2 * k2 + 2 * k3 + k4)) / 6);
  }
  const createRows = (firstTime: number, rowCount: number) => {
    const times = range(rowCount).map((row) => firstTime + row);
    return {
      inputs: times.map((time) => [0, 6, 12, 18].map((lag) => series[(time - lag) * stepsPerUnit])),
      targets: times.map((time) => series[(time + 85) * stepsPerUnit]),
    };
  };
  return { trainingSet: createRows(201, 3000), testSet: createRows(3201, 500) };
}
