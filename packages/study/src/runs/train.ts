import { Calibration } from '@mi/cmkd';
import { Classifier, createTrainer, type FitOptions } from '@mi/models';
import { getBlob, putBlob } from '../store/blobs';
import type { Store } from '../store/store';
import { loadTargets } from './batch-targets';
import { fitClipPreprocessor, openClipDataset, openTrialDataset } from './datasets';
import { type CustomLoss, createObjective } from './losses';
import { buildNetwork, type CustomNetwork } from './networks';
import { computeLogits } from './predict';
import type { RunResult } from './result';
import type { Examples, Run, Training } from './run';

/** The user-defined code of a run. It is never sent to a queue. */
export interface CustomCode {
  network?: CustomNetwork;
  loss?: CustomLoss;
}

/** The arguments of {@link trainRun} that do not affect its result, and its custom code. */
export interface TrainRunOptions
  extends Pick<FitOptions, 'checkpoint' | 'checkpointSeconds' | 'onProgress' | 'signal'> {
  custom?: CustomCode;
}

/** The learning rate of a pretrained backbone, relative to that of the other layers. */
const PRETRAINED_RATE_SCALE = 0.25;
const WARMUP_FRACTION = 0.05;

function toFitOptions({ epochs, steps, batchSize, slowAfter }: Training): FitOptions {
  const budget = { epochs, steps, batchSize, monitor: 'balancedAccuracy' } as const;
  return slowAfter === undefined
    ? { ...budget, schedule: { decay: 'cosine', warmupFraction: WARMUP_FRACTION }, restoreBest: false }
    : { ...budget, schedule: { epochs: [Math.max(1, Math.round(slowAfter * epochs))] } };
}

/**
 * Trains a network, calibrates it on the validation examples and stores it as a `Classifier`.
 *
 * @throws `UNAVAILABLE` if an input is not in `store`; the trainer's errors.
 */
export async function trainRun(
  store: Store,
  run: Run,
  { custom, ...fitHooks }: TrainRunOptions,
): Promise<RunResult> {
  const { network, training, distillation, seed } = run;
  const { classes, video } = network;
  const preprocessor = video && (await fitClipPreprocessor(store, video, run.train));
  const openDataset = (examples: Examples) =>
    video && preprocessor
      ? openClipDataset(store, { classes, video }, examples, preprocessor)
      : openTrialDataset(store, network, examples);
  const trainingData = await openDataset(run.train);
  const validation = run.validation && (await openDataset(run.validation));
  const targetOptions = distillation && (await loadTargets(store, network, distillation));
  const weights = video?.weights ? await getBlob(store, video.weights) : undefined;

  const model = buildNetwork(network, { seed, weights, custom: custom?.network });
  // The classifier owns the model, and disposes it.
  using classifier = new Classifier({ network: model, classes, preprocessor });
  const { optimizer, learningRate, weightDecay, balanced, slowAfter } = training;
  using trainer = createTrainer(model, {
    optimizer,
    learningRate,
    weightDecay,
    // The paper's schedule, which `slowAfter` selects, has one rate for all layers.
    learningRateScales: weights && slowAfter === undefined ? { backbone: PRETRAINED_RATE_SCALE } : undefined,
    classWeights: balanced ? 'balanced' : undefined,
    objective: createObjective(distillation, custom?.loss),
    replay: !custom?.loss && !custom?.network,
    ...targetOptions,
    seed,
  });
  const { bestEpoch, history, priors } = await trainer.fit(trainingData, {
    ...toFitOptions(training),
    validation,
    ...fitHooks,
  });

  const context = { store, signal: fitHooks.signal };
  const validationLogits = run.validation
    ? await computeLogits(context, network, classifier, run.validation)
    : [];
  // A teacher's soft labels are not prior-corrected, because the student's loss is class-weighted too.
  const studentPriors = video && priors ? Array.from(priors) : undefined;
  const calibration =
    run.validation && Calibration.fit(validationLogits, run.validation.labels, { priors: studentPriors });
  const temperature = calibration?.temperature ?? 1;
  const bytes = await new Classifier({ network: model, classes, preprocessor, temperature }).toBytes();
  return {
    model: await putBlob(store, bytes),
    modelBytes: bytes.length,
    parameters: model.countParams(),
    temperature,
    priors: studentPriors,
    validationLogits,
    validationLoss: calibration?.report.lossAfter ?? 0,
    bestEpoch,
    history,
  };
}
