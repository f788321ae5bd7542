/** @module @mi/eeg-dsp */

export { Asr, type AsrOptions, type AsrStream, type SavedAsr } from './asr/asr';
export { type BadChannel, findBadChannels, interpolateChannels } from './channels/bad';
export { channelPositions, parseLocs, standardPosition, withPositions } from './channels/positions';
export { type AverageReferenceOptions, averageReference, rereference } from './channels/reference';
export { dropChannels, renameChannels, selectChannels } from './channels/select';
export { applyCleaning } from './cleaning/apply-cleaning';
export type { Cleaning, SavedCleaning } from './cleaning/cleaning';
export {
  type Cleaned,
  type CleanOptions,
  cleanRecording,
  type PreprocessOptions,
  preprocess,
} from './cleaning/preprocess';
export { type DecoderAnalysis, type DecoderFit, type DecoderFold, EegDecoder } from './decoder/decoder';
export type { FeatureRows } from './decoder/fit';
export type { RunTrial } from './decoder/folds';
export type { Classification, DetailedClassification } from './decoder/inference';
export type {
  DecoderOptions,
  DecoderRun,
  FeatureKind,
  PredictOptions,
  WindowOptions,
} from './decoder/options';
export type { SavedEegDecoder } from './decoder/saved';
export type { DecoderPipeline, DecoderReport, FeatureReport } from './decoder/state';
export type { Decision, DecoderStream, DecoderStreamOptions } from './decoder/stream';
export type { WindowTiming } from './decoder/windows';
export { setThreads } from './engine/workspace';
export { cropEpochs, rejectEpochs, subtractBaseline } from './epochs/edit';
export {
  type CutEpochs,
  computePeakToPeak,
  createFixedLengthEpochs,
  type EpochOptions,
  epoch,
  type FixedLengthOptions,
} from './epochs/epoch';
export type { DroppedTrial, TimeWindow, TrialLabels } from './epochs/locate';
export { type BandCovariances, joinTrials, selectTrials, type Trials } from './epochs/trials';
export { computeAmplitudeFeatures } from './erp/amplitudes';
export { averageEpochs, type Evoked } from './erp/average';
export { alignCovariances } from './features/alignment';
export type { Shrinkage } from './features/classes';
export { bandCovariances, PAPER_BANDS } from './features/covariances';
export {
  Fbcsp,
  type FbcspFeature,
  type SavedFbcsp,
} from './features/fbcsp';
export type { FbcspOptions, FbcspReport } from './features/fbcsp-fit';
export { Lda, type LdaOptions, type SavedLda } from './features/lda';
export { mutualInformation } from './features/selection';
export {
  type SavedTangentSpace,
  TangentSpace,
  type TangentSpaceOptions,
  type TangentSpaceReport,
} from './features/tangent-space';
export type { WindowFeatures, WindowStreamOptions } from './features/window-stream';
export { bandpass, highpass, lowpass, notch } from './filters/apply';
export type { Band, Edges } from './filters/band';
export {
  designFilter,
  designNotch,
  type MethodOptions,
  type NotchOptions,
  type PassOptions,
} from './filters/design';
export type { Filter, FrequencyResponse, Phase } from './filters/filter';
export { resample, resampleSource } from './filters/resample';
export type { ArtifactKind, ArtifactThresholds, ComponentClassification } from './ica/artifacts';
export type { IcaMethod, IcaOptions, IcaReport } from './ica/decompose';
export { Ica, type IcaStreamOptions, type SavedIca } from './ica/ica';
export type { IcaProgress, IcaStopReason } from './ica/problem';
export type { Processed, Signals } from './signals';
export { type ExcerptOptions, readExcerpt } from './sources/excerpt';
export type { RecordingInput } from './sources/reader';
export { findMains } from './spectra/mains';
export { computeErd, computeMorletPower, type MorletOptions, type TimeFrequency } from './spectra/morlet';
export {
  type Montage,
  type Topography,
  type TopographySvgOptions,
  topography,
  topographySvg,
} from './spectra/topography';
export { bandPower, type Spectrum, type WelchOptions, welch } from './spectra/welch';
export type { SampleStream } from './stream';
export { isAnnotationLabel } from './timeline';
