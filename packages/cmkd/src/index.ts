/** @module @mi/cmkd */

import manifest from '../package.json' with { type: 'json' };

export * from './agreement';
export * from './calibration';
export {
  CONSENSUS_METHODS,
  type ConsensusMethod,
  type ConsensusOptions,
  computeConsensusFeatures,
  consensusSoftLabels,
  type TeacherFeatures,
} from './consensus';
export * from './controls';
export * from './cross-fit';
export * from './losses/batch-mean';
export * from './losses/features';
export * from './losses/logits';
export type { MaskOptions } from './losses/tensors';
export { softLabelRows } from './soft-labels';
export * from './teacher';
export type { TeacherOutputs, TrialIds } from './votes';

/** The version of this package. */
export const version: string = manifest.version;
