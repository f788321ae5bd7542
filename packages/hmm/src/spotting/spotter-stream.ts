import { getShape, type Label } from '@mi/core';
import { isChunk } from '../frames/read-frames';
import type { Evidence, EvidenceReader } from '../inference/evidence';
import { RowBuffer } from '../inference/row-buffer';
import { allocateTrellis, createImpossibleFrameError } from '../inference/trellis';
import { getParameterCache } from '../kernels';
import type { Composition } from './composition';
import { EventTracker, type SpottedEvent } from './events';

/** The result of pushing one frame to a spotter's stream. */
export interface SpottingUpdate<L extends Label = Label> {
  /** The number of frames pushed so far. */
  frames: number;
  /** The current frame's label on the best path so far, or `null` for the background. Later frames may revise it. */
  label: L | null;
  /** Once there are more than `lag` frames: the final label of the frame `lag` pushes ago, which has the index `frame`. */
  decided?: { frame: number; label: L | null };
  /** The event that ended just before that frame. */
  event?: SpottedEvent<L>;
}

/** The labels and events of consecutive frames. */
export interface SpottingResult<L extends Label = Label> {
  /** The class of each frame, or `null` for the background. */
  labels: (L | null)[];
  events: SpottedEvent<L>[];
}

const PUSH_FUNCTION_NAME = 'HmmSpotterStream.push';

/** Appends `states` to `tracker`, ends the last segment, and returns the labels of `states` and the events that ended. */
export function finishPath<L extends Label>(
  tracker: EventTracker<L>,
  states: Iterable<number>,
): SpottingResult<L> {
  const labels: (L | null)[] = [];
  const events: SpottedEvent<L>[] = [];
  for (const state of states) {
    const event = tracker.appendState(state);
    if (event) events.push(event);
    labels.push(tracker.label);
  }
  const lastEvent = tracker.endSegment();
  return { labels, events: lastEvent ? [...events, lastEvent] : events };
}

/**
 * Fixed-lag Viterbi decoding in constant memory, from a spotter's `stream()`. A frame's label is final once `lag` later
 * frames have arrived. The time per push grows linearly with the lag.
 */
export class HmmSpotterStream<L extends Label, Frame, Sequence> {
  readonly #composition: Composition;
  readonly #classes: readonly L[];
  readonly #reader: EvidenceReader;
  readonly #lag: number;
  /** The Viterbi scores and edge probabilities of the latest frames. */
  readonly #scores: RowBuffer;
  readonly #edgeProbabilities: RowBuffer;
  /** The best path through the latest `#pathLength` frames. */
  readonly #path: Int32Array;
  #pathLength = 0;
  #tracker: EventTracker<L>;
  #frameCount = 0;

  /** @hidden */
  constructor(composition: Composition, classes: readonly L[], reader: EvidenceReader, lag: number) {
    const capacity = Math.max(lag, 1);
    this.#composition = composition;
    this.#classes = classes;
    this.#reader = reader;
    this.#lag = lag;
    this.#scores = new RowBuffer(capacity, composition.transitions.lattice.rowLength);
    this.#edgeProbabilities = new RowBuffer(capacity, composition.variableEdgeCount);
    this.#path = new Int32Array(capacity + 1);
    this.#tracker = new EventTracker(composition, classes);
  }

  /**
   * Processes one frame.
   *
   * @throws `SHAPE_MISMATCH`, `NON_FINITE`, or `INVALID_INPUT` for an invalid or impossible frame.
   */
  push(frame: Frame): SpottingUpdate<L>;
  /** Processes any number of frames, and returns the result after each. */
  push(frames: Sequence): SpottingUpdate<L>[];
  push(input: Frame | Sequence): SpottingUpdate<L> | SpottingUpdate<L>[] {
    const reader = this.#reader;
    if (!isChunk(input, reader.format))
      return this.#processFrame(reader.readFrame(PUSH_FUNCTION_NAME, input), 0);
    const [length] = getShape(input);
    if (length === 0) return [];
    const evidence = reader.readSequence(PUSH_FUNCTION_NAME, input);
    return Array.from({ length }, (_, frame) => this.#processFrame(evidence, frame));
  }

  /** Ends the sequence and starts a new one. Returns the labels of the last `lag` frames and the remaining events. */
  flush(): SpottingResult<L> {
    const undecidedCount = Math.min(this.#lag, this.#frameCount);
    const result = finishPath(
      this.#tracker,
      this.#path.subarray(this.#pathLength - undecidedCount, this.#pathLength),
    );
    this.reset();
    return result;
  }

  /** Starts a new sequence, and discards the undecided frames. */
  reset(): void {
    this.#reader.reset();
    this.#scores.rowCount = 0;
    this.#edgeProbabilities.rowCount = 0;
    this.#pathLength = 0;
    this.#tracker = new EventTracker(this.#composition, this.#classes);
    this.#frameCount = 0;
  }

  #processFrame(evidence: Evidence, frame: number): SpottingUpdate<L> {
    const { transitions, stateModels, variableEdgeCount } = this.#composition;
    const { lattice, stateCount } = transitions;
    const bufferedCount = this.#scores.rowCount;
    const cache = getParameterCache();
    const { workspace } = cache;
    const chainAddress = cache.getAddress(transitions.chain);
    const tableAddresses = {
      logLikelihoods: workspace.allocateF64((bufferedCount + 1) * stateCount),
      edgeProbabilities: this.#edgeProbabilities.allocate(workspace),
      filtered: this.#scores.allocate(workspace),
    };
    const { trellis: trellisAddress } = allocateTrellis(workspace, lattice, chainAddress, tableAddresses, 0);
    const pathAddress = workspace.allocate(this.#path.byteLength);
    const memory = workspace.heap.float64;
    this.#edgeProbabilities.copyTo(
      memory,
      tableAddresses.edgeProbabilities,
      evidence.edgeProbabilities,
      frame,
    );
    this.#scores.copyTo(memory, tableAddresses.filtered);
    for (let state = 0; state < stateCount; state++)
      memory[tableAddresses.logLikelihoods / 8 + bufferedCount * stateCount + state] =
        evidence.logLikelihoods[frame * stateCount + state];
    const { runViterbiPass, backtrackPath } = workspace.exports;
    if (
      runViterbiPass(trellisAddress, bufferedCount, bufferedCount + 1) === -Infinity ||
      backtrackPath(trellisAddress, bufferedCount + 1, pathAddress) === -Infinity
    )
      throw createImpossibleFrameError(PUSH_FUNCTION_NAME, this.#frameCount);
    this.#scores.append(memory, tableAddresses.filtered / 8 + bufferedCount * lattice.rowLength);
    this.#edgeProbabilities.append(evidence.edgeProbabilities, frame * variableEdgeCount);
    this.#pathLength = bufferedCount + 1;
    this.#path.set(workspace.heap.view(Int32Array, pathAddress, this.#pathLength));

    const frameCount = ++this.#frameCount;
    const update: SpottingUpdate<L> = {
      frames: frameCount,
      label: this.#classes[stateModels[this.#path[bufferedCount]]] ?? null,
    };
    if (frameCount <= this.#lag) return update;
    const event = this.#tracker.appendState(this.#path[bufferedCount - this.#lag]);
    update.decided = { frame: frameCount - 1 - this.#lag, label: this.#tracker.label };
    if (event) update.event = event;
    return update;
  }
}
