import { argMax, MiError, type Progress, range, readOptions, rule, toNested } from '@mi/core';
import { probeVideo, readClip, streamClips } from '@mi/io/node';
import { Classifier, ClipPreprocessor } from '@mi/models';
import { TIME_TOLERANCE } from '../data/study-data';

/** Options of {@link predictVideo}. */
export interface PredictVideoOptions {
  /** Seconds from the start of the video. The default is 0. */
  start?: number;
  /** The maximum seconds to read. The default is the rest of the video. */
  duration?: number;
  /** Reports `done` and `total` in seconds of video. */
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
}

/** Intentions over time. */
export interface Intentions {
  classes: string[];
  /**
   * Each decision is for the clip that ends at `time`. `probabilities` are in the order of `classes` and include the
   * class priors. `label` maximizes balanced accuracy, so for a rare class it may not be the most probable one.
   */
  decisions: { time: number; label: string; probabilities: number[] }[];
}

const FUNCTION_NAME = 'predictVideo';
/** A video that was cut to one clip's duration may be shorter by this fraction. */
const DURATION_TOLERANCE = 0.05;

/**
 * Runs a student on a sliding window, with the frame sampling of its training. No decision uses a later frame, and
 * the last decision is at the end of the video.
 *
 * @param classifier A student from `trainStudent` or `runStudy`.
 * @param path Any video that ffmpeg reads.
 * @throws `INVALID_MODEL` for a classifier without a clip duration; `INSUFFICIENT_DATA` for too short a video.
 */
export async function predictVideo(
  classifier: Classifier,
  path: string,
  options?: PredictVideoOptions,
): Promise<Intentions> {
  const {
    start,
    duration = Infinity,
    onProgress,
    signal,
  } = readOptions(FUNCTION_NAME, options, {
    start: rule.number({ min: 0 }).default(0),
    duration: rule.number({ above: 0 }).optional(),
    onProgress: rule.callback<PredictVideoOptions['onProgress']>().optional(),
    signal: rule.signal().optional(),
  });
  const { preprocessor, classes } = rule
    .predicate<Classifier>('a Classifier', (value) => value instanceof Classifier)
    .check(FUNCTION_NAME, 'classifier', classifier);
  if (!(preprocessor instanceof ClipPreprocessor && preprocessor.duration)) {
    throw new MiError(
      'INVALID_MODEL',
      FUNCTION_NAME,
      'classifier.preprocessor must be a ClipPreprocessor with a duration',
    );
  }
  const { frames, size, duration: clipDuration } = preprocessor;
  const total = Math.max(Math.min(duration, (await probeVideo(path)).duration - start), 0);
  if (total < (1 - DURATION_TOLERANCE) * clipDuration) {
    const message = `the model requires ${clipDuration} s of video, and ${path} has ${total.toFixed(1)} s after ${start} s`;
    throw new MiError('INSUFFICIENT_DATA', FUNCTION_NAME, message);
  }

  const decisions: Intentions['decisions'] = [];
  const addDecision = (elapsed: number, label: unknown, probabilities: ArrayLike<number>) =>
    decisions.push({ time: start + elapsed, label: String(label), probabilities: Array.from(probabilities) });
  const framePeriod = clipDuration / frames;
  const spans = range(Math.floor((total + TIME_TOLERANCE) / framePeriod)).map((index) => ({
    start: start + index * framePeriod,
    duration: framePeriod,
  }));
  using stream = classifier.stream();
  for await (const { index, clip } of streamClips(path, spans, { frames: 1, size, signal })) {
    const decision = await stream.push(clip.pick(0), index * framePeriod);
    const done = Math.min((index + 1) * framePeriod, total);
    if (decision) addDecision(done, decision.label, decision.probabilities);
    onProgress?.({ done, total });
  }
  if (decisions.length === 0 || total - spans.length * framePeriod > TIME_TOLERANCE) {
    const lastDuration = Math.min(clipDuration, total);
    const lastClip = await readClip(path, {
      start: start + (total - lastDuration),
      duration: lastDuration,
      frames,
      size,
      signal,
    });
    const [logits] = toNested(await classifier.logits([lastClip]));
    addDecision(total, classes[argMax(logits)], (await classifier.probabilities([lastClip])).data);
    onProgress?.({ done: total, total });
  }
  return { classes: classes.map(String), decisions };
}
