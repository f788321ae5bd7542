import { argMax } from '@mi/core';
import type { Direction } from '../gate/gate';
import type { Decision } from './decision';

/** A turn that the recognizer detected. Times are in seconds. */
export interface RecognizedTurn {
  start: number;
  end: number;
  direction: Direction;
  /** The most probable label at its end. */
  label: string;
  commitment?: { time: number; label: string; probability: number };
  /** When the initial stage ended, if it did. */
  keeping?: number;
}

/**
 * Adds one decision to a list of turns, in place. It is the streaming form of {@link recognizedTurns}.
 *
 * @param turns The turns so far; at first, an empty array.
 * @param decision The next decision of a stream.
 */
export function updateRecognizedTurns(
  turns: RecognizedTurn[],
  { time, stage, intention, direction, events }: Decision,
): void {
  for (const event of events) {
    const turn = turns.at(-1);
    if (event.type === 'start')
      turns.push({ start: time, end: time, direction: event.direction, label: intention });
    else if (turn && event.type === 'end') turn.end = time;
    else if (turn && event.type === 'commit')
      turn.commitment = { time, label: event.label, probability: event.probability };
  }
  if (direction === null || turns.length === 0) return;
  const turn = turns[turns.length - 1];
  turn.end = time;
  turn.label = intention;
  if (stage !== 'initial') turn.keeping ??= time;
}

/**
 * Groups a log's decisions into turns.
 *
 * @param decisions From `recognize` or a stream, in time order.
 * @returns The turns in time order. One that is still open at the last decision ends there.
 */
export function recognizedTurns(decisions: Iterable<Decision>): RecognizedTurn[] {
  const turns: RecognizedTurn[] = [];
  for (const decision of decisions) updateRecognizedTurns(turns, decision);
  return turns;
}

/**
 * Applies equation 7 to a decision.
 *
 * @returns The class whose GHMM gives the turn the highest likelihood; outside a turn, the decision's `intention`.
 */
export function ghmmIntention({ logLikelihoods, probabilities, intention }: Decision): string {
  if (!logLikelihoods) return intention;
  // Only a class that is bound to the other side has probability 0.
  const possibleLabels = Object.keys(logLikelihoods).filter((label) => probabilities[label] > 0);
  return possibleLabels[argMax(possibleLabels.map((label) => logLikelihoods[label]))];
}
