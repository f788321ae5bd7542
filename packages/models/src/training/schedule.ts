import { Rule, rule } from '@mi/core';

/** Multiplies the learning rate by `factor` after each of `epochs`. */
export interface StepSchedule {
  epochs: readonly number[];
  /** 0.1 by default. */
  factor?: number;
}

/** Raises the learning rate linearly, then lowers it to zero along half a cosine. */
export interface CosineSchedule {
  decay: 'cosine';
  /** The fraction of all steps that the warm-up takes. 0.05 by default. */
  warmupFraction?: number;
}

/** How the learning rate changes during `fit`. */
export type Schedule = StepSchedule | CosineSchedule;

/** Creates the validation rule of the `schedule` option. */
export function createScheduleRule(): Rule<Required<StepSchedule> | Required<CosineSchedule>> {
  const stepRule = rule.object({
    epochs: rule.array(rule.integer({ min: 1 })),
    factor: rule.number({ above: 0 }).default(0.1),
  });
  const cosineRule = rule.object({
    decay: rule.oneOf(['cosine']),
    warmupFraction: rule.number({ min: 0, below: 1 }).default(0.05),
  });
  return new Rule((value, context) =>
    ('epochs' in Object(value) ? stepRule : cosineRule).read(value, context),
  );
}

/**
 * Returns the factor by which `schedule` multiplies the learning rate.
 *
 * @param position `epoch` counts from 1, and `stepIndex` from 0 to `stepCount` - 1 over all epochs.
 */
export function computeLearningRateFactor(
  schedule: Required<StepSchedule> | Required<CosineSchedule>,
  { epoch, stepIndex, stepCount }: { epoch: number; stepIndex: number; stepCount: number },
): number {
  if ('epochs' in schedule)
    return schedule.factor ** schedule.epochs.filter((milestone) => epoch > milestone).length;
  const warmupStepCount = Math.floor(schedule.warmupFraction * stepCount);
  if (stepIndex < warmupStepCount) return (stepIndex + 1) / warmupStepCount;
  return (1 + Math.cos((Math.PI * (stepIndex - warmupStepCount)) / (stepCount - warmupStepCount))) / 2;
}
