import type { ConsensusMethod } from '@mi/cmkd';
import type { Setting } from '../options/grid';
import type { Settings } from '../options/settings';
import type { Mirroring } from '../prepare/mirroring';
import type { RunCounts } from '../runs/runner';
import type { GridCell } from '../students/selection';
import type { StudentEvaluation } from './students';
import type { DataSummary } from './summary';
import type { TeacherResult } from './teachers';

/** The resolved options of `trainStudent` or `runStudy`. */
export interface StudySettings extends Settings {
  consensus: ConsensusMethod;
  halving: boolean;
  controls: boolean;
  refit: boolean;
}

/** The findings of a study, as JSON-serializable data. */
export interface StudyReport extends StudentEvaluation {
  format: '@mi/study/report';
  version: 2;
  data: DataSummary;
  settings: StudySettings;
  mirroring: Mirroring;
  teacher: TeacherResult;
  grid: GridCell[];
  /** The setting that is best on validation clips. */
  selected: Setting;
  /** The kind of student that is better on validation clips, and is returned as `models.student`. */
  recommended: 'distilled' | 'baseline';
  /** The backend arithmetic that the runs were trained with. */
  numericalTier: string;
  runs: RunCounts;
}

/** A study's report and its camera-only models. */
export interface StudyResult {
  report: StudyReport;
  /** `Classifier.fromBytes` of `@mi/models` opens them. `student` is the one that `report.recommended` names. */
  models: { student: Uint8Array; distilled: Uint8Array; baseline: Uint8Array };
}
