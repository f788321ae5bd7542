import type { Direction } from '../gate/gate';
import type { TurnStage } from '../stages/stages';

/** The start of a turn, the commitment to its label, or its end. Times are in seconds. */
export type TurnEvent =
  | { type: 'start'; time: number; direction: Direction }
  | { type: 'commit'; time: number; direction: Direction; label: string; probability: number }
  | { type: 'end'; time: number; direction: Direction; label: string; start: number };

/** The recognizer's output for one sample. Decisions may share their records, so treat them as read-only. */
export interface Decision {
  /** Seconds since the first sample. */
  time: number;
  /** `'unknown'` where the gate's signal is missing. Within a turn, the stage never moves backward. */
  stage: TurnStage | 'straight' | 'unknown';
  /** The most probable label so far inside a turn, and otherwise the same as `stage`. */
  intention: string;
  /** `null` outside a turn. */
  direction: Direction | null;
  /** For `'straight'` and each class. They sum to 1, and are all equal where the stage is `'unknown'`. */
  probabilities: Readonly<Record<string, number>>;
  /** Each class's GHMM on this turn's frames so far, or `null` outside a turn. */
  logLikelihoods: Readonly<Record<string, number>> | null;
  /** The label that was committed to in this turn, which never changes. `null` while no label has reached `confidence`. */
  committed: string | null;
  /** Usually empty. In an S-bend, one sample ends a turn and starts the next. */
  events: readonly TurnEvent[];
}
