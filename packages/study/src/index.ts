/** @module @mi/study */

export {
  type ClipPlan,
  type ClipPlanOptions,
  clipsBeforeManeuvers,
  type Maneuver,
} from './collect/clip-plans';
export { type ScheduleOptions, type ScheduleStep, stimulusSchedule } from './collect/schedule';
export { type CompareReport, compareModels, type ModelResult, planComparison } from './compare';
export { type StudyDataOptions, studyData } from './data/in-memory';
export type { RecordingSource, Trial } from './data/recordings';
export type {
  ClipInfo,
  ClipRequest,
  ClipTiming,
  MirrorDeclaration,
  PrecomputedOutputs,
  StudyData,
} from './data/study-data';
export type * from './evaluate/result';
export type { Comparison, Score, TestScores } from './evaluate/scores';
export type { ControlResult, StudentEvaluation, StudentResult } from './evaluate/students';
export type { DataSummary } from './evaluate/summary';
export type { ClipAgreement, TeacherResult } from './evaluate/teachers';
export type { Setting } from './options/grid';
export { type PresetName, studyPresets } from './options/presets';
export type { Settings, StudentSettings, TeacherSettings, TrainingSettings } from './options/settings';
export type * from './options/types';
export type { StudyPlan } from './plan';
export type { Mirroring } from './prepare/mirroring';
export type { Estimate } from './runs/estimate';
export type { CustomLoss, NamedTensors, TargetName } from './runs/losses';
export type {
  CustomNetwork,
  CustomTeacher,
  InputLayout,
  StudentModelName,
  TeacherModelName,
} from './runs/networks';
export type { QueueContext, RunJob, RunQueue, StudyProgress } from './runs/queue';
export type { RunCounts } from './runs/runner';
export { memoryStore, type Store } from './store/store';
export type { GridCell } from './students/selection';
export { planStudy, planTraining, runStudy, trainStudent } from './study';
