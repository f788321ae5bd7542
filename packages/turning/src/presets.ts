import { rule } from '@mi/core';
import type { GgapRbfOptions } from '@mi/ggap-rbf';
import type { FeatureName } from './features/features';

/** `'paper'` is the paper's method as printed; `'default'` is adapted to real roads. */
export type Preset = 'default' | 'paper';

/** Everything that depends on the preset. */
export interface PresetSettings {
  /** Whether the t-test's outlier removal is repeated until nothing more is removed. */
  repeatOutlierRemoval: boolean;
  /** Whether the gate opens at the t-test's bound as it is, without limits from the labeled turns. */
  openAtBound: boolean;
  /** Whether the steering rate or torque must also leave its bounds for the gate to open. */
  confirmOnset: boolean;
  /** The part of a turn that is evidence of its class. */
  evidence: 'initialStage' | 'untilUnwinding';
  /** Features that the GHMMs observe in addition to equation 1, where the logs have them. */
  extraObservations: readonly FeatureName[];
  topology: 'ergodic' | 'leftRight';
  /** The Gaussians per state. If absent, the number depends on the size of the rarest class. */
  mixtures?: number;
  /** The features that the decision layer reads. If absent, all. */
  decisionFeatures?: readonly FeatureName[];
  /** Whether the decision layer also reads peaks and progress, and has a logistic regression beside the RBF network. */
  extendedDecisionLayer: boolean;
  /** Whether training rows are sorted by time in the turn, since an online network fits its last rows best. */
  sortRowsByTime: boolean;
  /** Returns the RBF network's options. */
  getNetworkOptions(prune: boolean): GgapRbfOptions;
}

const MAX_NEURONS = 16;
/** As many neurons as grow before pruning. */
const MAX_UNPRUNED_NEURONS = 4 * MAX_NEURONS;
/** The paper gives no kappa. With wider neurons, the last few to grow decide every turn. */
const PAPER_OVERLAP = 0.8;

/** The settings of each preset. */
export const PRESETS: Readonly<Record<Preset, PresetSettings>> = {
  default: {
    repeatOutlierRemoval: true,
    openAtBound: false,
    confirmOnset: false,
    evidence: 'untilUnwinding',
    extraObservations: ['speed'],
    topology: 'leftRight',
    extendedDecisionLayer: true,
    sortRowsByTime: false,
    getNetworkOptions: (prune) => ({ prune, maxNeurons: prune ? MAX_NEURONS : MAX_UNPRUNED_NEURONS }),
  },
  paper: {
    repeatOutlierRemoval: false,
    openAtBound: true,
    confirmOnset: true,
    evidence: 'initialStage',
    extraObservations: [],
    topology: 'ergodic',
    mixtures: 3,
    // Equation 9.
    decisionFeatures: ['yawRate', 'lateralAcceleration'],
    extendedDecisionLayer: false,
    sortRowsByTime: true,
    getNetworkOptions: (prune) => ({ prune, preset: 'paper', overlap: PAPER_OVERLAP }),
  },
};

/** Creates the rule of a preset's name. */
export const createPresetRule = () => rule.oneOf<Preset>(['default', 'paper']);
