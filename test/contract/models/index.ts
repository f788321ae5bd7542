import type { Contract } from '../contract';
import { eegModels } from './eeg';
import { maneuverModels } from './maneuver';
import { networkModels } from './networks';
import { rowModels } from './rows';
import { sequenceModels } from './sequences';
import { turningModels } from './turning';

/** Every model of every package. A new one needs an entry here, and then gets every test of the suite. */
export const contracts: Contract[] = [
  ...rowModels,
  ...sequenceModels,
  ...eegModels,
  ...maneuverModels,
  ...turningModels,
  ...networkModels,
];
