import { describeValue, MiError } from '@mi/core';
import { type ClipInfo, getClasses, type StudyData } from './study-data';

/** The data from which a study's teacher targets come. */
export type TeacherSource = 'eeg' | 'signal' | 'features' | 'precomputed';

type TeacherData = Pick<StudyData, 'clips' | 'recordings'>;

function listTeacherSources({ clips, recordings }: TeacherData): TeacherSource[] {
  const isPresent = {
    eeg: recordings.length > 0,
    signal: clips.some(({ signal }) => signal),
    features: clips.some(({ features }) => features),
    precomputed: clips.some(({ teacherOutputs }) => teacherOutputs),
  };
  return (Object.keys(isPresent) as TeacherSource[]).filter((source) => isPresent[source]);
}

/** Returns the kind of teacher data, or undefined if there is none. */
export function getTeacherSource(data: TeacherData): TeacherSource | undefined {
  return listTeacherSources(data)[0];
}

function checkEqualSizes(functionName: string, quantity: string, sizes: (number | undefined)[]): void {
  const [first, second] = new Set(sizes.filter((size) => size !== undefined));
  if (first === 0) throw new MiError('INSUFFICIENT_DATA', functionName, `the ${quantity} must not be 0`);
  if (second === undefined) return;
  const message = `all clips must have the same ${quantity}, got ${first} and ${second}`;
  throw new MiError('SHAPE_MISMATCH', functionName, message);
}

function checkPrecomputedOutputs(functionName: string, clips: readonly ClipInfo[]): void {
  const classes = getClasses(clips);
  const outputs = clips.flatMap(({ id, teacherOutputs }) =>
    teacherOutputs ? { id, ...teacherOutputs } : [],
  );
  const hasLogits = outputs.some(({ logits }) => logits);
  const hasFeatures = outputs.some(({ features }) => features);
  for (const { id, logits = {}, features } of outputs) {
    const missingClass = hasLogits ? classes.find((name) => !Object.hasOwn(logits, name)) : undefined;
    if (missingClass === undefined && (features || (hasLogits && !hasFeatures))) continue;
    const missing =
      missingClass === undefined ? 'features' : `logit for class ${describeValue(missingClass)}`;
    const message = `the teacher outputs of clip ${describeValue(id)} have no ${missing}`;
    throw new MiError('SHAPE_MISMATCH', functionName, message);
  }
  const sequences = outputs.flatMap(({ features }) => (features ? [features] : []));
  const timeStepCounts = sequences.map(({ length }) => length);
  checkEqualSizes(functionName, 'number of time steps of teacher features', timeStepCounts);
  const featureCounts = sequences.flat().map(({ length }) => length);
  checkEqualSizes(functionName, 'number of teacher features', featureCounts);
}

/**
 * Checks that there is at most one kind of teacher data, with consistent shapes.
 *
 * @throws `INVALID_OPTION` for several kinds; `SHAPE_MISMATCH` if clips differ in shape.
 */
export function checkTeacherData(functionName: string, data: TeacherData): void {
  const sources = listTeacherSources(data);
  if (sources.length > 1) {
    const message = `only one of recordings, signal, features and teacherOutputs may be given, got ${sources.join(' and ')} data`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }
  const featureCounts = data.clips.map(({ features }) => features?.length);
  checkEqualSizes(functionName, 'number of features', featureCounts);
  const channelCounts = data.clips.flatMap(({ signal = [] }) => signal.map(({ length }) => length));
  checkEqualSizes(functionName, 'number of signal channels', channelCounts);
  checkPrecomputedOutputs(functionName, data.clips);
}
