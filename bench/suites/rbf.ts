import { mean, standardDeviation, toDense } from '@mi/core';
import { rootMeanSquareError } from '@mi/eval';
import { GgapRbf } from '@mi/ggap-rbf';
import {
  computeLinearErrors,
  createClassicSplits,
  generateFriedman,
  generateMackeyGlass,
  scoreSplits,
} from '../../packages/ggap-rbf/test/data';
import { type Benchmark, measureMilliseconds, runPeer } from '../harness';

const STEP_COUNT = 100_000;
const TIMING = { warmups: 1, repeats: 3 };

const toPeerArray = (values: unknown) => toDense('bench', 'values', values, { rank: [1, 2] });

export const benchmarks: Benchmark[] = [
  {
    name: 'rbf/learn',
    async *run() {
      const { inputs, targets } = generateFriedman(STEP_COUNT, 8);
      for (const density of ['normal', 'uniform', 'mixture'] as const) {
        const options = { maxNeurons: 20, validationFolds: 0, density };
        const network = GgapRbf.fit(inputs.slice(0, 2000), targets.slice(0, 2000), options);
        const milliseconds = await measureMilliseconds(() => {
          for (let row = 0; row < STEP_COUNT; row++) network.learn(inputs[row], targets[row]);
        });
        const stepsPerSecond = Math.round(STEP_COUNT / milliseconds) * 1000;
        yield {
          work: `One \`learn\` step, 8 inputs, ${network.size} neurons, ${density} density`,
          milliseconds: milliseconds / STEP_COUNT,
          note: `${stepsPerSecond.toLocaleString('en')} per second`,
        };
      }
    },
  },
  {
    name: 'rbf/fit',
    async *run() {
      const testSet = generateFriedman(10_000, 8, 2);
      for (const rowCount of [300, 3000, 30_000]) {
        const { inputs, targets } = generateFriedman(rowCount, 8);
        const fitNetwork = () => GgapRbf.fit(inputs, targets, { maxNeurons: 20 });
        const error = rootMeanSquareError(testSet.targets, fitNetwork().predict(testSet.inputs));
        const milliseconds = await measureMilliseconds(fitNetwork, TIMING);
        const arrays = {
          inputs: toPeerArray(inputs),
          targets: toPeerArray(targets),
          test_inputs: toPeerArray(testSet.inputs),
          test_targets: toPeerArray(testSet.targets),
        };
        type Result = { milliseconds: number; error: number };
        const peer = await runPeer<Result>('rbf', 'fit_perceptron', { unit_count: 20 }, arrays);
        yield {
          work: `\`fit\`, ${rowCount.toLocaleString('en')} x 8, at most 20 neurons`,
          milliseconds,
          peer: { name: 'scikit-learn MLP', milliseconds: peer.milliseconds },
          target: 1,
          note: `test error ${error.toFixed(2)}; the peer's ${peer.error.toFixed(2)}`,
        };
      }
    },
  },
  {
    name: 'rbf/mackey-glass',
    async *run() {
      const { trainingSet, testSet } = generateMackeyGlass();
      const variants = [
        { mode: 'online' },
        { mode: 'online', update: 'nearest' },
        { preset: 'paper' },
        { mode: 'batch' },
      ] as const;
      for (const options of variants) {
        const fitNetwork = () =>
          GgapRbf.fit(trainingSet.inputs, trainingSet.targets, { maxNeurons: 30, ...options });
        const network = fitNetwork();
        const error = rootMeanSquareError(testSet.targets, network.predict(testSet.inputs));
        yield {
          work: `Simulated Mackey-Glass, ${JSON.stringify(options)}`,
          milliseconds: await measureMilliseconds(fitNetwork, TIMING),
          note: `RMSE ${error.toFixed(4)} with ${network.size} neurons; linear ${computeLinearErrors([{ trainingSet, testSet }])[0].toFixed(4)}`,
        };
      }
    },
  },
  {
    name: 'rbf/accuracy',
    async *run() {
      const directory = process.env.MI_DATA;
      if (!directory) return console.error('rbf/accuracy is skipped, because MI_DATA is not set');
      const cases = [
        ['Abalone', 15],
        ['Abalone', 5],
        ['Auto-MPG', 12],
        ['Auto-MPG', 3],
      ] as const;
      for (const [name, maxNeurons] of cases) {
        const splits = createClassicSplits(directory, name);
        const start = performance.now();
        const scores = scoreSplits(splits, { maxNeurons });
        const milliseconds = (performance.now() - start) / splits.length;
        const errors = scores.map(({ error }) => error);
        const standardError = (standardDeviation(errors) / Math.sqrt(errors.length)).toFixed(4);
        const meanNeuronCount = mean(scores.map(({ size }) => size)).toFixed(1);
        const [unrefined, online] = [{ maxIterations: 0 }, { mode: 'online' } as const].map((options) =>
          mean(scoreSplits(splits, { maxNeurons, ...options }).map(({ error }) => error)).toFixed(4),
        );
        const variantErrors = `unrefined ${unrefined}, online ${online}, linear ${mean(computeLinearErrors(splits)).toFixed(4)}`;
        yield {
          work: `${name}, at most ${maxNeurons} neurons`,
          milliseconds,
          note: `RMSE ${mean(errors).toFixed(4)} ± ${standardError} with ${meanNeuronCount} neurons; ${variantErrors}`,
        };
      }
    },
  },
];
