import { trainingPresets } from '@mi/models';

/** Omits the student's budget and `motion`, which depend on the clips. */
const DEFAULT_PRESET = {
  folds: 5,
  refit: true,
  temperatures: [1, 2, 5],
  imitations: [0.25, 0.5, 0.75],
  temperature: 2,
  imitation: 0.5,
  student: {
    model: 'LRCN_Pooled',
    width: 64,
    frames: 16,
    size: 112,
    optimizer: 'adamw',
    learningRate: 1e-3,
    weightDecay: 0.05,
    batchSize: 16,
    balanced: true,
    mirror: true,
    augmentation: {
      translation: 0.1,
      zoom: 0.2,
      rotationDegrees: 6,
      brightness: 0.4,
      contrast: 0.4,
      temporalJitter: true,
    },
  },
  teacher: {
    width: 32,
    optimizer: 'adamw',
    learningRate: 3e-4,
    epochs: 10,
    slowAfter: 0.8,
    batchSize: 32,
    balanced: true,
    crossFit: true,
    align: true,
    shrink: true,
  },
  /** Replaces the training settings of `teacher` for networks that read signals or raw EEG. */
  temporalTeacher: {
    width: 128,
    optimizer: 'adamw',
    learningRate: 1e-3,
    weightDecay: 0.05,
    steps: 600,
    batchSize: 32,
    balanced: true,
  },
} as const;

function getPaperTraining(kind: keyof typeof trainingPresets) {
  const { trainer, fit } = trainingPresets[kind];
  const { epochs, batchSize, schedule } = fit;
  const { optimizer, learningRate } = trainer;
  return {
    optimizer,
    learningRate,
    epochs,
    batchSize,
    slowAfter: schedule.epochs[0] / epochs,
    balanced: false,
  };
}

/** The defaults of each `preset`. Options override them. */
export const studyPresets = {
  /** A full-size student with a pretrained backbone, trained on the teacher's features. */
  default: DEFAULT_PRESET,
  /** Narrow networks on small clips, trained from scratch. A study takes minutes on a laptop. */
  reduced: {
    ...DEFAULT_PRESET,
    temperatures: [1, 4],
    imitations: [0.5, 1],
    student: {
      ...DEFAULT_PRESET.student,
      width: 16,
      frames: 4,
      size: 32,
      motion: true,
      learningRate: 2e-3,
      steps: 300,
      batchSize: 8,
      // Stronger augmentation slows the convergence of a short training from scratch.
      augmentation: { translation: 0.1, temporalJitter: true },
    },
    teacher: { ...DEFAULT_PRESET.teacher, width: 8, learningRate: 1e-3 },
    temporalTeacher: { ...DEFAULT_PRESET.temporalTeacher, width: 32, learningRate: 3e-3, steps: 200 },
  },
  /** The networks, training and loss of the paper's section 3. Settings are selected on validation clips. */
  paper: {
    ...DEFAULT_PRESET,
    refit: false,
    temperatures: [1, 2, 5, 10, 20, 50, 100],
    imitations: [0.25, 0.5, 0.75, 1],
    temperature: 20,
    imitation: 1,
    student: {
      model: 'LRCN_18',
      width: 64,
      frames: 16,
      size: 112,
      motion: false,
      ...getPaperTraining('video'),
      mirror: false,
      augmentation: { translation: 0.1 },
    },
    teacher: { width: 32, ...getPaperTraining('eeg'), crossFit: false, align: false, shrink: false },
  },
} as const;

/** A key of {@link studyPresets}. */
export type PresetName = keyof typeof studyPresets;
