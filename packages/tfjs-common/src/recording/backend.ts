import type * as tf from '@tensorflow/tfjs';
import type { Trace } from './trace';

/** A backend's compiled form of a {@link Trace}. It holds no reference count on the data of variables. */
export interface Recording {
  /**
   * Repeats the recorded work.
   * @param inputs Tensors of the recorded shapes and types, in the recorded order.
   * @returns The outputs, with one new reference each; or undefined, with nothing changed, if the recording is stale.
   */
  replay(inputs: readonly tf.Tensor[]): tf.TensorInfo[] | undefined;
  dispose(): void;
}

/** Observes one execution of a function. Exactly one of its methods is called. */
export interface Recorder {
  /** Returns undefined if the backend cannot replay this work. */
  finish(trace: Trace, outputs: readonly tf.Tensor[]): Recording | undefined;
  abort(): void;
}

/** A TensorFlow.js backend that can replay recorded work. */
export interface RecordingBackend {
  /** Called directly before the function runs on `inputs`, no two of which share their data. */
  beginRecording(inputs: readonly tf.Tensor[]): Recorder;
}
