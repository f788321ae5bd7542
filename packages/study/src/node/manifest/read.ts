import { dirname, resolve } from 'node:path';
import { MiError, median, type Progress, readFields, readOptions, rule } from '@mi/core';
import { readJson } from '@mi/core/node';
import {
  type ClipInfo,
  checkClips,
  checkTiming,
  createMirrorRule,
  type StudyData,
} from '../../data/study-data';
import { checkTeacherData } from '../../data/teacher-source';
import { CLIP_COLUMNS, readClipRows } from './clips';
import { MAX_DISPLAY_LATENCY_SECONDS, readRecordings } from './recordings';
import { createSignalListRule, readClipSignals } from './signal';
import { createTableSourceRule, FUNCTION_NAME, ManifestFiles } from './tables';
import { readTeacherOutputs } from './teacher-outputs';
import { getClipDuration, probeVideos, storeVideoClips, type Video } from './videos';

/** Options of {@link readManifest}. */
export interface ManifestOptions {
  /** Called after each recording is validated. */
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

/** The data that a manifest describes. */
export interface Manifest extends StudyData {
  /** The absolute paths of the manifest and of every file that it names. */
  files: string[];
}

const VERSION = 1;
const TEACHER_FIELDS = ['recordings', 'signal', 'teacherOutputs'] as const;

async function readManifestFields(path: string) {
  const json = await readJson(FUNCTION_NAME, path);
  const { version } = Object(json);
  if (typeof version === 'number' && version > VERSION) {
    const message = `${path} has version ${version}, and this release reads ${VERSION}; upgrade the package`;
    throw new MiError('UNSUPPORTED_VERSION', FUNCTION_NAME, message);
  }
  const rules = {
    version: rule.oneOf([VERSION]).optional(),
    description: rule.string().optional(),
    simulated: rule.boolean().default(false),
    folder: rule.string().default('.'),
    clips: createTableSourceRule(),
    video: rule.string().optional(),
    frameRate: rule.number({ above: 0 }).optional(),
    clipDuration: rule.number({ above: 0 }).optional(),
    skip: rule.number({ min: 0 }).optional(),
    recordings: createTableSourceRule().optional(),
    displayLatency: rule.number({ min: 0, max: MAX_DISPLAY_LATENCY_SECONDS }).default(0),
    signal: createSignalListRule().optional(),
    teacherOutputs: createTableSourceRule().optional(),
    testFrom: rule.number({ min: 0 }).optional(),
    gap: rule.number({ min: 0 }).optional(),
    concatenated: rule.boolean().default(false),
    mirror: createMirrorRule().optional(),
  };
  const context = {
    functionName: `${FUNCTION_NAME}: ${path}`,
    name: 'the manifest',
    code: 'INVALID_FILE',
  } as const;
  const fields = readFields(json, rules, context);
  const teacherFields = TEACHER_FIELDS.filter((name) => fields[name] !== undefined);
  if (teacherFields.length <= 1) return fields;
  const message = `${path} must have at most one of ${TEACHER_FIELDS.join(', ')}, got ${teacherFields.join(' and ')}`;
  throw new MiError('INVALID_FILE', FUNCTION_NAME, message);
}

/** Maps each path to that of the first video with the same contents, so that a copy cannot leak test frames. */
function mapToFirstCopy(videos: Video[]): Map<string, string> {
  const firstPathByHash = new Map(videos.toReversed().map(({ hash, path }) => [hash, path]));
  return new Map(videos.map(({ hash, path }) => [path, firstPathByHash.get(hash) as string]));
}

/**
 * Reads a study's manifest, and validates every table, video and recording that it names. It decodes no video.
 *
 * @param path A JSON file.
 * @returns The input of `trainStudent`, `runStudy` and `compareModels`.
 * @throws `INVALID_FILE` or `INVALID_INPUT` with the file and line at fault; `UNSUPPORTED_VERSION`; `UNAVAILABLE`
 * without ffmpeg.
 */
export async function readManifest(path: string, options?: ManifestOptions): Promise<Manifest> {
  const hooks = readOptions(FUNCTION_NAME, options, {
    onProgress: rule.callback<ManifestOptions['onProgress']>().optional(),
    signal: rule.signal().optional(),
  });
  const fields = await readManifestFields(rule.string().check(FUNCTION_NAME, 'path', path));
  const { description, simulated, gap, concatenated, mirror, displayLatency } = fields;
  const files = new ManifestFiles(resolve(dirname(path), fields.folder));
  const rows = readClipRows(await files.readTable('clips', fields.clips, CLIP_COLUMNS), files, fields);
  checkClips(FUNCTION_NAME, rows);
  const videos = await probeVideos(rows, hooks.signal);
  const clipDuration = getClipDuration(videos, rows);
  const timing = { clipDuration, skip: fields.skip ?? ((fields.signal ?? fields.teacherOutputs) ? 0 : 1) };
  checkTiming(FUNCTION_NAME, timing);

  const sourceByPath = mapToFirstCopy(videos);
  const signals = await readClipSignals(files, fields.signal ?? [], rows, timing);
  const teacherOutputs = fields.teacherOutputs
    ? await readTeacherOutputs(files, fields.teacherOutputs, rows)
    : [];
  const recordings = fields.recordings
    ? await readRecordings(files, fields.recordings, rows, { ...hooks, displayLatency })
    : [];
  const clips = rows.map(({ id, label, group, split, path, origin, ...row }, index): ClipInfo => {
    const start = row.start + (origin?.start ?? 0);
    const span = {
      source: origin?.source ?? (sourceByPath.get(path) as string),
      start,
      end: start + clipDuration,
    };
    return { id, label, group, split, span, signal: signals[index], teacherOutputs: teacherOutputs[index] };
  });
  checkTeacherData(FUNCTION_NAME, { clips, recordings });
  return {
    ...timing,
    description,
    simulated,
    gap,
    concatenated,
    mirror,
    clips,
    recordings,
    signalChannels: fields.signal?.[0]?.columns,
    sourceFrameCount: Math.round(
      median(videos.map(({ frameRate }) => frameRate)) * (clipDuration - timing.skip),
    ),
    files: [resolve(path), ...files.paths],
    storeClips: (store, request) => storeVideoClips(store, videos, rows, timing, request),
  };
}
