import type { Neurons } from '../layer/neurons';
import type { GrowthSettings } from '../options';
import type { Density } from './density';
import { JointLearner } from './joint-learner';
import type { Learner } from './learner';
import { NearestLearner } from './nearest-learner';

/** Creates the learner that `settings.update` selects. */
export function createLearner(neurons: Neurons, density: Density, settings: GrowthSettings): Learner {
  return new (settings.update === 'joint' ? JointLearner : NearestLearner)(neurons, density, settings);
}
