import { createLabelRule, type Label, MiError, rule } from '@mi/core';
import type { Composition } from './composition';

/** An occurrence of a class in a sequence. */
export interface SpottedEvent<L extends Label = Label> {
  label: L;
  /** The index of its first frame. */
  start: number;
  /** The index after its last frame. */
  end: number;
}

/** Converts a state path, one frame at a time, into labels and events. */
export class EventTracker<L extends Label> {
  readonly #composition: Composition;
  readonly #classes: readonly L[];
  #frameCount = 0;
  #segmentStart = 0;
  #state = 0;

  /** @param classes The labels of the composition's leading models. A model after those is the background. */
  constructor(composition: Composition, classes: readonly L[]) {
    this.#composition = composition;
    this.#classes = classes;
  }

  /** The label of the latest frame, or `null` for the background. */
  get label(): L | null {
    return this.#classes[this.#composition.stateModels[this.#state]] ?? null;
  }

  /** Appends the state of one frame. Returns the event that ended before this frame, if any. */
  appendState(state: number): SpottedEvent<L> | undefined {
    const event = this.#composition.isSegmentBoundary(this.#state, state) ? this.endSegment() : undefined;
    this.#state = state;
    this.#frameCount++;
    return event;
  }

  /** Ends the current segment. Returns it unless it is empty or background. */
  endSegment(): SpottedEvent<L> | undefined {
    const { label } = this;
    const [start, end] = [this.#segmentStart, this.#frameCount];
    this.#segmentStart = end;
    return label === null || start === end ? undefined : { label, start, end };
  }
}

/** A range of frames of one training sequence. Its label is `null` for the background. */
export interface Segment<L extends Label> {
  sequence: number;
  label: L | null;
  start: number;
  end: number;
}

/**
 * Validates the events of each training sequence, and returns them together with the background between them.
 *
 * @param lengths The frame count of each sequence.
 * @throws `INVALID_INPUT` for an event that is empty, exceeds its sequence or overlaps another.
 */
export function readSegments<L extends Label>(
  functionName: string,
  events: readonly (readonly SpottedEvent<L>[])[],
  lengths: readonly number[],
): Segment<L>[] {
  const frameRule = rule.integer({ min: 0 });
  const eventRule = rule.object({ label: createLabelRule(), start: frameRule, end: frameRule });
  const lists = rule
    .array(rule.array(eventRule))
    .check(functionName, 'events', events) as SpottedEvent<L>[][];
  return lists.flatMap((list, sequence) => {
    const segments: Segment<L>[] = [];
    let previousEnd = 0;
    for (const event of list.toSorted((a, b) => a.start - b.start)) {
      const { start, end } = event;
      if (start < previousEnd || end <= start || end > lengths[sequence]) {
        const message = `events[${sequence}][${list.indexOf(event)}] must have ${previousEnd} <= start < end <= ${lengths[sequence]}, so that it is inside its sequence and overlaps no other event, got ${start} to ${end}`;
        throw new MiError('INVALID_INPUT', functionName, message);
      }
      if (start > previousEnd) segments.push({ sequence, label: null, start: previousEnd, end: start });
      segments.push({ sequence, ...event });
      previousEnd = end;
    }
    if (previousEnd < lengths[sequence])
      segments.push({ sequence, label: null, start: previousEnd, end: lengths[sequence] });
    return segments;
  });
}
