import { sum } from '@mi/core';
import { createTrainer } from '@mi/models';
import * as tf from '@tensorflow/tfjs';
import { buildNetwork, type CustomNetwork } from './networks';
import type { Network } from './run';

/** The remaining work of a study. */
export interface Estimate {
  runs: number;
  /** The time to train them sequentially on this machine, extrapolated from a few timed steps. */
  seconds: number;
}

/** The runs of one network. */
export interface Workload {
  network: Network;
  custom?: CustomNetwork;
  batchSize: number;
  /** The optimizer steps per run. */
  stepCount: number;
  runCount: number;
}

/** Steps are timed until either limit is reached. The first ones include compilation, so the shortest time is used. */
const MAX_PROBE_SECONDS = 1;
const MAX_PROBE_STEPS = 8;
/** Accounts for loading, augmentation and validation. */
const OVERHEAD_FACTOR = 1.2;

async function measureStepSeconds({ network, custom, batchSize }: Workload): Promise<number> {
  const model = buildNetwork(network, { custom });
  const inputs = tf.ones([batchSize, ...(model.inputs[0].shape.slice(1) as number[])]);
  const labels = new Int32Array(batchSize);
  try {
    using trainer = createTrainer(model);
    await trainer.step(inputs, labels);
    const durations: number[] = [];
    while (durations.length < MAX_PROBE_STEPS && sum(durations) < MAX_PROBE_SECONDS) {
      const start = performance.now();
      await trainer.step(inputs, labels);
      durations.push((performance.now() - start) / 1000);
    }
    return Math.min(...durations);
  } finally {
    inputs.dispose();
    model.dispose();
  }
}

/** Estimates the training time of `workloads` on the active backend. */
export async function estimateTime(workloads: readonly Workload[]): Promise<Estimate> {
  const estimate = { runs: 0, seconds: 0 };
  for (const workload of workloads.filter(({ runCount }) => runCount > 0)) {
    const { runCount, stepCount } = workload;
    estimate.runs += runCount;
    estimate.seconds += OVERHEAD_FACTOR * runCount * stepCount * (await measureStepSeconds(workload));
  }
  return estimate;
}
