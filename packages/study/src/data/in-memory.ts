import {
  type Array2d,
  MiError,
  median,
  type Recording,
  range,
  readOptions,
  rule,
  type StridedArray,
  toDenseBytes,
} from '@mi/core';
import { ClipPreprocessor } from '@mi/models';
import { putBlob } from '../store/blobs';
import { checkCompatibleRecordings, describeRecording } from './recordings';
import { resampleSignal } from './signal';
import {
  type ClipInfo,
  type ClipTiming,
  checkClips,
  checkTiming,
  createMirrorRule,
  type MirrorDeclaration,
  type StudyData,
  TIME_TOLERANCE,
} from './study-data';
import { checkTeacherData } from './teacher-source';

/** The arguments of {@link studyData}. */
export interface StudyDataOptions {
  /** `video` is the whole clip as RGB bytes, [frames, height, width, 3]. */
  clips: readonly (ClipInfo & { video: StridedArray })[];
  /** EEG whose events are labeled with clip ids. Otherwise, clips have `signal`, `features` or `teacherOutputs`. */
  recordings?: readonly { subject: string; recording: Recording<Array2d> }[];
  /** The names of the channels of the clips' `signal`, which determine how it is mirrored. */
  signalChannels?: readonly string[];
  /** In seconds. The default is 4. */
  clipDuration?: number;
  /** Seconds dropped from the start of each clip and of its EEG. The default is 1 with recordings, otherwise 0. */
  skip?: number;
  /** Whether the sources of the clips' `span` are concatenations of independent trials. The default is false. */
  concatenated?: boolean;
  mirror?: MirrorDeclaration;
  description?: string;
  simulated?: boolean;
}

const FUNCTION_NAME = 'studyData';

function createClipRule() {
  const matrixRule = rule.array(rule.array(rule.number()));
  const logitsRule = rule.predicate<Record<string, number>>(
    'an object with a finite number per class',
    (value) => value?.constructor === Object && Object.values(value).every(Number.isFinite),
  );
  return rule.object({
    id: rule.string(),
    label: rule.string().optional(),
    video: rule.required(),
    group: rule.string().optional(),
    split: rule.oneOf(['train', 'test']).optional(),
    span: rule.object({ source: rule.string(), start: rule.number(), end: rule.number() }).optional(),
    features: rule.array(rule.number()).optional(),
    signal: matrixRule.optional(),
    teacherOutputs: rule
      .object({ logits: logitsRule.optional(), features: matrixRule.optional() })
      .optional(),
  });
}

function resampleClipSignal(
  { id, signal }: ClipInfo,
  { skip, clipDuration }: ClipTiming,
): ClipInfo['signal'] {
  if (!signal) return undefined;
  const times = range(signal.length).map((index) => (index * clipDuration) / signal.length);
  const channels = range(signal[0]?.length ?? 0).map((channel) => signal.map((row) => row[channel]));
  const resampled = signal.length > 0 && resampleSignal(times, channels, { start: skip, end: clipDuration });
  if (resampled) return resampled;
  const message = `the signal of clip "${id}" must have at least 2 time steps after skip, got ${signal.length} in the whole clip`;
  throw new MiError('INSUFFICIENT_DATA', FUNCTION_NAME, message);
}

function getSignalChannels(clips: readonly ClipInfo[], names?: string[]): string[] | undefined {
  const channelCount = clips.find(({ signal }) => signal)?.signal?.[0].length;
  if (channelCount === undefined) return undefined;
  if (!names || names.length === channelCount) {
    return names ?? range(channelCount).map((channel) => `channel ${channel}`);
  }
  const message = `signalChannels must have ${channelCount} names, one per channel, got ${names.length}`;
  throw new MiError('SHAPE_MISMATCH', FUNCTION_NAME, message);
}

/**
 * Validates clips and teacher data that are in memory. `readManifest` in `@mi/study/node` reads them from files.
 *
 * @returns The input of `trainStudent`, `runStudy` and `compareModels`.
 * @throws `INVALID_OPTION`, `INVALID_INPUT`, `SHAPE_MISMATCH` or `INSUFFICIENT_DATA` for invalid clips or recordings.
 */
export function studyData(options: StudyDataOptions): StudyData {
  const {
    clips: inputClips,
    recordings: inputRecordings,
    signalChannels,
    ...metadata
  } = readOptions(FUNCTION_NAME, options, {
    clips: rule.array(createClipRule()),
    recordings: rule
      .array(rule.object({ subject: rule.string(), recording: rule.required<Recording<Array2d>>() }))
      .default([]),
    signalChannels: rule.array(rule.string()).optional(),
    clipDuration: rule.number({ above: 0 }).default(4),
    skip: rule.number({ min: 0 }).default(options?.recordings?.length ? 1 : 0),
    concatenated: rule.boolean().default(false),
    mirror: createMirrorRule().optional(),
    description: rule.string().optional(),
    simulated: rule.boolean().default(false),
  });
  checkClips(FUNCTION_NAME, inputClips);
  checkTiming(FUNCTION_NAME, metadata);
  const videos = inputClips.map(({ video }, index) => {
    const { data, shape } = toDenseBytes(FUNCTION_NAME, `clips[${index}].video`, video, 4);
    const skippedFrameCount = Math.min(
      Math.ceil((shape[0] * (metadata.skip - TIME_TOLERANCE)) / metadata.clipDuration),
      shape[0] - 1,
    );
    return {
      data: data.subarray((skippedFrameCount * data.length) / shape[0]),
      shape: shape.with(0, shape[0] - skippedFrameCount),
    };
  });

  const clipIds = inputClips.map(({ id }) => id);
  const recordings = inputRecordings.map(({ subject, recording }, index) => {
    const name = `recordings[${index}]`;
    const description = describeRecording(FUNCTION_NAME, name, recording, [clipIds]);
    return { name, subject, ...description, read: async () => recording };
  });
  checkCompatibleRecordings(FUNCTION_NAME, recordings);
  checkTeacherData(FUNCTION_NAME, { clips: inputClips, recordings });
  const clips = inputClips.map(({ video, ...clip }) => ({
    ...clip,
    signal: resampleClipSignal(clip, metadata),
  }));
  return {
    ...metadata,
    clips,
    recordings,
    signalChannels: getSignalChannels(clips, signalChannels),
    sourceFrameCount: median(videos.map(({ shape }) => shape[0])),
    async storeClips(store, { frames, size, onClip, signal }) {
      const preprocessor = new ClipPreprocessor({ frames, size });
      const keys: string[] = [];
      for (const video of videos) {
        signal?.throwIfAborted();
        keys.push(await putBlob(store, preprocessor.reduce(video).data));
        onClip();
      }
      return keys;
    },
  };
}
