import { argMax, checkFinite, type Dense, type Label, MiError, rule, type StridedArray } from '@mi/core';
import * as tf from '@tensorflow/tfjs';
import { createFrameResizer, RGB_CHANNEL_COUNT, readPixels } from '../clips/pixels';
import { ClipPreprocessor } from '../clips/preprocessor';
import { listActivations } from '../graph';
import { JoinFrames, SplitFrames } from '../layers';
import { type CalibrationSettings, computeProbabilities } from './probabilities';
import { isCompilable } from './program';
import { InferenceSession } from './session';

/** RGB bytes as [height, width, 3], or a canvas's `ImageData`. */
export type Frame = StridedArray | { data: Uint8ClampedArray; width: number; height: number };

/** The classification of the most recent clip. */
export interface Decision<L extends Label = Label> {
  /** The time of the frame that completed the clip, in seconds. */
  time: number;
  label: L;
  /** In the order of the classifier's classes. */
  probabilities: Float64Array;
}

/** The parts of a classifier that a stream uses. */
interface StreamModel<L extends Label> extends CalibrationSettings {
  network: tf.LayersModel;
  classes: readonly L[];
  preprocessor?: unknown;
}

interface BufferedFrame {
  time: number;
  pixels: Dense<Uint8Array>;
  /** Computed when the frame is first sampled. */
  features?: Promise<Float32Array>;
}

const RGBA_CHANNEL_COUNT = 4;

/**
 * Returns how many seconds before a period boundary a frame still counts as after it. A camera at the sampling rate
 * has every frame on a boundary, so it gets the maximum tolerance for jitter.
 */
function computeTimingTolerance(frameInterval: number, period: number, frameCount: number): number {
  if (Math.abs(frameInterval - period) < period / 4) return period / 2;
  return Math.min(frameInterval, period) / (2 * frameCount);
}

/** Copies a frame, since a camera may reuse its buffer. An alpha channel is dropped later, by resizing. */
function copyFrame(functionName: string, frame: Frame): Dense<Uint8Array> {
  const { data, width, height } = Object(frame) as ImageData;
  const pixels =
    width === undefined
      ? readPixels(functionName, 'frame', frame, 3)
      : readPixels(
          functionName,
          'frame',
          { data, shape: [height, width, RGBA_CHANNEL_COUNT] },
          3,
          RGBA_CHANNEL_COUNT,
        );
  return { data: new Uint8Array(pixels.data), shape: pixels.shape };
}

/** Finds the part of a network that processes each frame separately, if the network starts with one. */
function findFrameEncoder(network: tf.LayersModel) {
  const activations = isCompilable(network) ? listActivations(network) : [];
  const consumers = activations.filter(({ inputs }) => inputs.includes(network.inputs[0]));
  const joins = activations.filter(({ sourceLayer }) => sourceLayer instanceof JoinFrames);
  const isSeparable =
    consumers.length === 1 && consumers[0].sourceLayer instanceof SplitFrames && joins.length === 1;
  return isSeparable ? { input: consumers[0], output: joins[0].inputs[0], sequence: joins[0] } : undefined;
}

/**
 * Classifies live video. It samples frames at the rate of training, runs the per-frame part of the network once per
 * sample, and classifies the most recent clip. It holds no tensors of its own: all streams of a network share one copy
 * of the folded weights.
 */
export class VideoStream<L extends Label = Label> implements Disposable {
  readonly #model: StreamModel<L>;
  readonly #session: InferenceSession;
  readonly #framePreprocessor: ClipPreprocessor;
  readonly #frameCount: number;
  /** The seconds between samples. */
  readonly #samplePeriod: number;
  readonly #encoder: ReturnType<typeof findFrameEncoder>;
  /** The features of the most recent samples, or their pixels if the network has no frame encoder. */
  #recentSamples: Promise<Float32Array>[] = [];
  #previousFrame?: BufferedFrame;
  #startTime = 0;
  #sampleCount = 0;
  #decision?: Promise<Decision<L>>;

  /** Use {@link Classifier.stream}. */
  constructor(model: StreamModel<L>) {
    const { preprocessor, network } = model;
    if (!(preprocessor instanceof ClipPreprocessor) || preprocessor.duration === undefined) {
      const message = 'preprocessor must be a ClipPreprocessor with a duration, which sets the sampling rate';
      throw new MiError('UNAVAILABLE', 'Classifier.stream', message);
    }
    const { frames, size, mean, deviation, duration } = preprocessor;
    this.#model = model;
    this.#session = new InferenceSession(network);
    this.#framePreprocessor = new ClipPreprocessor({ frames: 1, size, mean, deviation });
    this.#frameCount = frames;
    this.#samplePeriod = duration / frames;
    this.#encoder = findFrameEncoder(network);
  }

  /**
   * Adds the next frame. A gap longer than a clip resets the stream.
   *
   * @param frame Any size; it is copied.
   * @param time In seconds, later than that of the previous frame.
   * @returns The latest decision, which equals the prediction on the same clip; undefined until the frames span a clip.
   * @throws `INVALID_INPUT` for a time that does not increase or pixels that are not bytes; `SHAPE_MISMATCH`.
   */
  async push(frame: Frame, time: number): Promise<Decision<L> | undefined> {
    const functionName = 'VideoStream.push';
    rule.number({ above: this.#previousFrame?.time }).check(functionName, 'time', time);
    const currentFrame: BufferedFrame = { time, pixels: copyFrame(functionName, frame) };
    if (time - (this.#previousFrame?.time ?? -Infinity) > (this.#frameCount + 0.5) * this.#samplePeriod) {
      this.reset();
      this.#startTime = time;
    }

    // Each period is sampled at its last frame. The current frame is assumed to last as long as the previous one.
    const previousFrame = this.#previousFrame;
    const previousSampleCount = this.#sampleCount;
    this.#previousFrame = currentFrame;
    if (previousFrame) {
      const frameInterval = time - previousFrame.time;
      const displayTime = time + computeTimingTolerance(frameInterval, this.#samplePeriod, this.#frameCount);
      this.#sampleUntil(displayTime, previousFrame);
      this.#sampleUntil(displayTime + Math.min(frameInterval, this.#samplePeriod), currentFrame);
    }
    if (this.#sampleCount > previousSampleCount && this.#recentSamples.length === this.#frameCount)
      this.#decision = this.#classifyRecentSamples(time);
    const [decision] = await Promise.all([this.#decision, ...this.#recentSamples]);
    return decision && { ...decision, probabilities: decision.probabilities.slice() };
  }

  /** Discards all frames. */
  reset(): void {
    this.#recentSamples = [];
    this.#previousFrame = undefined;
    this.#sampleCount = 0;
    this.#decision = undefined;
  }

  /** Optional: frees the folded weights if nothing else uses them. Disposing the classifier frees them too. */
  dispose(): void {
    this.reset();
    this.#session[Symbol.dispose]();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #sampleUntil(endTime: number, frame: BufferedFrame): void {
    while ((this.#sampleCount + 1) * this.#samplePeriod < endTime - this.#startTime) {
      frame.features ??= this.#encodeFrame(frame.pixels);
      this.#recentSamples.push(frame.features);
      if (this.#recentSamples.length > this.#frameCount) this.#recentSamples.shift();
      this.#sampleCount++;
    }
  }

  async #encodeFrame(pixels: Dense<Uint8Array>): Promise<Float32Array> {
    const { size } = this.#framePreprocessor;
    const resized = {
      data: new Uint8Array(size * size * RGB_CHANNEL_COUNT),
      shape: [1, size, size, RGB_CHANNEL_COUNT],
    };
    createFrameResizer(pixels.shape, size)(pixels.data, resized.data);
    const { data } = this.#framePreprocessor.transform([resized]);
    return this.#encoder ? this.#runNetwork(data, this.#encoder.input, this.#encoder.output) : data;
  }

  async #classifyRecentSamples(time: number): Promise<Decision<L>> {
    const { network, classes } = this.#model;
    const samples = await Promise.all([...this.#recentSamples]);
    const sequence = new Float32Array(samples.length * samples[0].length);
    for (const [index, sample] of samples.entries()) sequence.set(sample, index * sample.length);
    const logits = await this.#runNetwork(
      sequence,
      this.#encoder?.sequence ?? network.inputs[0],
      network.outputs[0],
    );
    checkFinite('VideoStream.push', 'logits', { data: logits, shape: [logits.length] });
    return { time, label: classes[argMax(logits)], probabilities: computeProbabilities(logits, this.#model) };
  }

  /** Computes `output` from the `values` of `start`, for one example. */
  async #runNetwork(
    values: Float32Array,
    start: tf.SymbolicTensor,
    output: tf.SymbolicTensor,
  ): Promise<Float32Array> {
    const input = tf.tensor(values, start.shape.with(0, 1) as number[]);
    const results = this.#session.run(input, [output], start);
    input.dispose();
    return (await results)[0].data;
  }
}
