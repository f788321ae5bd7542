import type { SignalLogFile } from '@mi/io';
import type { Html } from '../../report';
import type { OutputOptions } from '../../shell/command';
import type { Table } from '../../shell/text';
import type { Excerpt } from './excerpt';
import type { LogFlags, ModelInfo, ReaderOptions } from './logs';

export interface PredictFlags extends OutputOptions, LogFlags {
  model: string;
  confidence?: number;
}

/** What the decisions of both recognizers have in common. */
export interface BaseDecision {
  time: number;
  probabilities: Readonly<Record<string, number>>;
  committed: string | null;
  events: readonly { type: string; time: number; start?: number }[];
}

/** Adapts one kind of recognizer to `predict`. */
export interface Predictor<Decision extends BaseDecision, Event extends object = object> {
  /** The report's title. */
  title: string;
  /** The plural name of its events, which is also their key in the JSON result. */
  eventName: string;
  model: ModelInfo & {
    classes: readonly string[];
    sampleRate: number;
    stream(options: { sampleRate: number; confidence?: number }): {
      push(sample: Record<string, number>): Decision;
    };
  };
  streamLog(path: string, options: ReaderOptions): AsyncGenerator<SignalLogFile>;
  /** Completes the reader options of a live stream. */
  getLiveOptions(options: ReaderOptions): ReaderOptions;
  /**
   * Prints a warning for the model's signals that are not among `signals`.
   *
   * @param isComplete Whether `signals` lists all of the input's signals. If so, a missing required signal throws.
   */
  checkSignals(name: string, signals: readonly string[], isComplete: boolean): void;
  /** The fields of a decision that the CSV has between the time and the probabilities. */
  csvFields: readonly (keyof Decision & string)[];
  /** Adds a decision to the events so far, in place. */
  updateEvents(events: Event[], decision: Decision): void;
  eventHeader: Table['header'];
  formatEvent(event: Event): Table['rows'][number];
  renderExcerpt(excerpt: Excerpt<Decision>): Promise<Html[]>;
}
