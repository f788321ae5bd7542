import * as tf from '@tensorflow/tfjs';

/** Identifies the arithmetic of the active backend. Trainings are bit-identical only within one tier. */
export function getNumericalTier(): string {
  return (tf.backend() as { numericalTier?: string }).numericalTier ?? tf.getBackend();
}
