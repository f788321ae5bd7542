import type { ConsensusMethod } from '@mi/cmkd';
import type { Augmentation } from '@mi/models';
import type { Estimate } from '../runs/estimate';
import type { CustomLoss } from '../runs/losses';
import type { CustomNetwork, CustomTeacher, StudentModelName, TeacherModelName } from '../runs/networks';
import type { RunQueue, StudyProgress } from '../runs/queue';
import type { Store } from '../store/store';
import type { PresetName } from './presets';

/** How one network is trained. The defaults are in {@link studyPresets}. */
export interface TrainingOptions {
  /** The number of channels of the first stage, which scales the whole network. */
  width?: number;
  optimizer?: 'adam' | 'adamw';
  /** The peak rate. A pretrained backbone is trained at a quarter of it. */
  learningRate?: number;
  weightDecay?: number;
  /**
   * The training budget in optimizer steps. In the default preset, the student gets 1,000 to 2,400, in proportion to
   * the square root of the number of training clips.
   */
  steps?: number;
  /** The training budget in passes over the labeled examples, in place of `steps`. */
  epochs?: number;
  /**
   * Selects the paper's schedule: the rate falls to a tenth after this fraction of the training, and the epoch that is
   * best on validation data is kept. Otherwise the rate has a warm-up and a cosine decay, and the last weights are kept.
   */
  slowAfter?: number;
  batchSize?: number;
  /** Weights each class by its inverse frequency. Saved probabilities are corrected by the class priors. */
  balanced?: boolean;
}

/** The network that reads the video. */
export interface StudentOptions extends TrainingOptions {
  /** The default is `'LRCN_Pooled'` (`createVideoStudent` of `@mi/models`), or `'LRCN_18'` in the paper preset. */
  model?: StudentModelName | CustomNetwork;
  frames?: number;
  /** The side of the square frames, in pixels. */
  size?: number;
  /**
   * The ResNet that initializes an LRCN's backbone: a Hugging Face model name, a safetensors path, or false to train
   * from scratch. In the default preset, `LRCN_Pooled` and `LRCN_18` of width 64 use `DEFAULT_PRETRAINED_MODEL`.
   */
  pretrained?: string | false;
  /** The contents of such a safetensors file, in place of `pretrained`. */
  weights?: Uint8Array;
  /**
   * Amplifies each frame's difference from the clip's mean frame. Only `LRCN_Pooled` supports it. The default preset
   * sets it if the training clips come from a fixed camera.
   */
  motion?: boolean;
  /**
   * Flips half of the training clips horizontally, provided that the flipped label of every class and the flipped
   * teacher targets are known. `report.mirroring` records the outcome.
   */
  mirror?: boolean;
  /** Overrides fields of the preset's augmentation. */
  augmentation?: Omit<Augmentation, 'mirror'>;
}

/** The network that reads the EEG, the signal or the features. */
export interface TeacherOptions extends TrainingOptions {
  /** The default is `'TemporalCNN'` (`createSignalTeacher` of `@mi/models`) for a signal, and otherwise `'TCN_CNN'`. */
  model?: TeacherModelName | CustomTeacher;
  /** Takes each clip's soft label from a teacher that was not trained on that clip. */
  crossFit?: boolean;
  /** Removes blinks, muscle artifacts and mains noise from the EEG by ICA. The default is true. */
  ica?: boolean;
  /** Euclidean alignment of each subject's EEG covariances. */
  align?: boolean;
  /** Shrinks the covariances from which FBCSP computes its filters. */
  shrink?: boolean;
  /**
   * The number of sliding windows per EEG trial, each half as long as the trial. With 1, the teacher reads whole trials.
   * The default is 4 if a loss uses teacher features, and otherwise 1.
   */
  windows?: number;
}

/** The options of every kind of study. */
export interface CommonOptions {
  preset?: PresetName;
  student?: StudentOptions;
  teacher?: TeacherOptions;
  /** The default is 5. With fewer groups than folds, each group is one fold. */
  folds?: number;
  /** The default is 0.2. Ignored if the clips have a `split`. */
  testFraction?: number;
  seed?: number;
  /** Keeps decoded clips, teacher outputs and finished runs. By default they are kept in memory during the call. */
  store?: Store;
  /** Sends runs to workers, which must use the same `store`. Runs with custom networks or losses stay in this process. */
  queue?: RunQueue;
  /** Resolves `student.pretrained`. The default is `loadPretrainedWeights` of `@mi/models/node`, which needs Node. */
  loadWeights?: (name: string) => Promise<Uint8Array>;
  onProgress?: (progress: StudyProgress) => void;
  /** Called once, before the first training, unless every run is in the store. */
  onEstimate?: (estimate: Estimate) => void;
  signal?: AbortSignal;
}

/** How the student learns from the teacher. */
export interface DistillationOptions extends CommonOptions {
  /**
   * A loss name, or several joined by `+`, of which at most one uses soft labels.
   *
   * | Name | Target |
   * | --- | --- |
   * | `features`, `relational`, `contrastive` | The teacher's features at each frame |
   * | `signal` | The standardized signal at each frame |
   * | `hinton`, `paper` (equation 11), `decoupled` | The teacher's soft labels |
   *
   * The default is `'features+signal'` for a signal, and otherwise `'features'`. It is `'hinton'` if a temperature or
   * an imitation weight is given, and `'paper'` in the paper preset.
   */
  loss?: string | CustomLoss;
  /** How the outputs of several subjects are combined. The default is `'logits'`, the mean. */
  consensus?: ConsensusMethod;
  /** Also trains on smoothed labels, and on targets that are shuffled within each class. */
  controls?: boolean;
  /** Trains the saved students again on all training clips. The default is true, except in the paper preset. */
  refit?: boolean;
}

/** Options of {@link trainStudent}. */
export interface TrainOptions extends DistillationOptions {
  /** T, which softens the teacher's probabilities. The default is 2. */
  temperature?: number;
  /** Lambda, the weight of the soft labels, from 0 to 1. The default is 0.5. */
  imitation?: number;
  /**
   * With false, only the refits are trained, which halves the time. `models.student` is then the distilled student, and
   * its probabilities are not calibrated. The default is true.
   */
  validation?: boolean;
}

/** Options of {@link runStudy}. */
export interface StudyOptions extends DistillationOptions {
  /** The losses to select from, in place of `loss`. The default is the default `loss` and `'hinton'`. */
  losses?: readonly (string | CustomLoss)[];
  /** The values of T to try with each loss that uses soft labels. */
  temperatures?: readonly number[];
  /** The values of lambda to try with each T. */
  imitations?: readonly number[];
  /** Successive halving: drops the worse half of the settings after each fold. */
  halving?: boolean;
}

/** Options of {@link compareModels}. */
export interface CompareOptions extends CommonOptions {
  /** The default is the paper's six video networks and, if there is teacher data, its twelve EEG networks. */
  models?: readonly (StudentModelName | TeacherModelName)[];
  /** Also splits the EEG by trial, as the paper's Table 3 does. The default is true. */
  byTrial?: boolean;
}
