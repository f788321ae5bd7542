import {
  type Array2d,
  cloneFrozen,
  type Envelope,
  type NdArray,
  type Recording,
  readOptions,
  readSaved,
  rowsOf,
  rule,
  toNdArray,
} from '@mi/core';
import { requireEegIndices } from '../channels/info';
import { checkSameRate, findChannels, selectChannelInfo } from '../channels/names';
import type { BufferPair } from '../engine/batches';
import { readMatrix } from '../linear-algebra/matrices';
import { type Processed, SignalView } from '../signals';
import { BLOCK_VALUE_COUNT } from '../sources/reader';
import { readChunk, SampleBuffer, type SampleStream } from '../stream';
import { getSegments } from '../timeline';
import { type AsrCalibration, calibrateAsr } from './calibration';
import { AsrReconstructor } from './reconstructor';

export interface AsrOptions {
  /**
   * Components whose RMS amplitude is this many robust standard deviations above that of clean data are
   * reconstructed. The default is 20; Chang et al. (2020) recommend 20 to 30. Lower values also remove brain activity.
   */
  cutoff?: number;
}

/** A stream whose output lags its input by 0.25 to 0.375 s. The concatenated outputs equal `Asr.transform`. */
export interface AsrStream extends SampleStream {
  /** Returns the samples that are still held back, at the end of a recording, and resets the stream. */
  flush(): NdArray;
}

export interface SavedAsr extends Envelope {
  sampleRate: number;
  channels: string[];
  /** [channelCount, channelCount], as is `thresholds`. */
  covariance: number[][];
  thresholds: number[][];
  report: { cutoff: number; cleanSeconds: number };
}

const SAVED = { format: '@mi/eeg-dsp/asr', version: 1 };

/**
 * Artifact subspace reconstruction (Mullen et al. 2015). In each 0.5 s window, the principal components that are far
 * larger than in clean EEG are rebuilt from the others. Other samples are unchanged. Input must be high-passed.
 *
 * Clean statistics are estimated with medians, where the original fits truncated distributions.
 */
export class Asr {
  /** The EEG channels that were fitted. Later data is matched to them by name. */
  readonly channels: readonly string[];
  readonly sampleRate: number;
  /** The cutoff, and the duration of the windows that were used as clean. */
  readonly report: Readonly<SavedAsr['report']>;
  readonly #calibration: AsrCalibration;

  private constructor(channels: string[], sampleRate: number, cutoff: number, calibration: AsrCalibration) {
    this.channels = cloneFrozen(channels);
    this.sampleRate = sampleRate;
    this.report = cloneFrozen({ cutoff, cleanSeconds: calibration.cleanSeconds });
    this.#calibration = calibration;
  }

  /**
   * Calibrates on the clean windows of a recording, which must be the majority. A minute of rest is typical.
   *
   * @param recording [channelCount, sampleCount], high-passed at 0.5 Hz or more.
   * @param options The cutoff.
   * @throws `INSUFFICIENT_DATA` for fewer than 2 EEG channels or 10 clean seconds;
   * `INVALID_INPUT` if DC offsets exceed half of the signal power.
   */
  static fit(recording: Recording<Array2d>, options?: AsrOptions): Asr {
    const functionName = 'Asr.fit';
    const { cutoff } = readOptions(functionName, options, { cutoff: rule.number({ above: 0 }).default(20) });
    const view = SignalView.read(functionName, recording, [2]);
    const eegIndices = requireEegIndices(functionName, view.fields, 2);
    const calibration = calibrateAsr(functionName, view.getGoodRows(eegIndices), view.sampleRate, cutoff);
    return new Asr(selectChannelInfo(view.fields, eegIndices).channels, view.sampleRate, cutoff, calibration);
  }

  /**
   * Restores a model from {@link Asr.toJSON}.
   *
   * @throws `INVALID_MODEL` or `UNSUPPORTED_VERSION`.
   */
  static fromJSON(json: unknown): Asr {
    const functionName = 'Asr.fromJSON';
    const rules = {
      sampleRate: rule.number({ above: 0 }),
      channels: rule.array(rule.string()),
      covariance: rule.required(),
      thresholds: rule.required(),
      report: rule.object({ cutoff: rule.number({ above: 0 }), cleanSeconds: rule.number({ above: 0 }) }),
    };
    return readSaved(functionName, json, SAVED, rules, ({ sampleRate, channels, report, ...matrices }) => {
      const [covariance, thresholds] = (['covariance', 'thresholds'] as const).map((name) =>
        readMatrix(functionName, name, matrices[name], channels.length, channels.length),
      );
      return new Asr(channels, sampleRate, report.cutoff, {
        covariance,
        thresholds,
        cleanSeconds: report.cleanSeconds,
      });
    });
  }

  /**
   * Reconstructs the artifacts of each segment between gaps, without delay. Channels that were not fitted are copied.
   *
   * @param recording Filtered and referenced as the fitted recording was.
   * @returns A cleaned copy.
   * @throws `INVALID_INPUT` for another sample rate or a missing channel; `NON_FINITE`.
   */
  transform<Input extends Recording<Array2d>>(recording: Input): Processed<Input> {
    const functionName = 'Asr.transform';
    const view = SignalView.read(functionName, recording, [2]);
    checkSameRate(functionName, this.sampleRate, view.sampleRate);
    const channelIndices = findChannels(functionName, view.fields.channels, this.channels);
    const result = view.copyExcept(channelIndices);
    this.reconstructSegments(view.pairSegmentsWith(result, channelIndices, getSegments));
    return result.toSignals();
  }

  /** @internal */
  reconstructSegments(segments: readonly BufferPair[][]): void {
    const blockLength = Math.ceil(BLOCK_VALUE_COUNT / this.channels.length);
    for (const pairs of segments) {
      const reconstructor = this.createReconstructor();
      const cleaned = new SampleBuffer(pairs.length);
      const { length } = pairs[0].input;
      for (let start = 0; start < length; start += blockLength) {
        const emittedCount = cleaned.end;
        reconstructor.push(
          pairs.map(({ input }) => input.subarray(start, start + blockLength)),
          cleaned,
        );
        if (start + blockLength >= length) reconstructor.flush(cleaned);
        for (const [channel, row] of cleaned.getRows(emittedCount, cleaned.end).entries())
          pairs[channel].output.set(row, emittedCount);
        cleaned.discardBefore(cleaned.end);
      }
    }
  }

  /**
   * Creates a stream of [channelCount, sampleCount] chunks.
   *
   * @param options `channels`: the names of a chunk's rows, by default {@link Asr.channels}. Other channels are only delayed.
   * @throws `INVALID_INPUT` if a fitted channel is missing.
   */
  stream(options?: { channels?: readonly string[] }): AsrStream {
    const { channels } = readOptions('Asr.stream', options, {
      channels: rule.array(rule.string()).default([...this.channels]),
    });
    const channelIndices = findChannels('Asr.stream', channels, this.channels);
    const createState = () => ({
      reconstructor: this.createReconstructor(),
      raw: new SampleBuffer(channels.length),
      cleaned: new SampleBuffer(channelIndices.length),
    });
    let state = createState();
    const takeOutput = (start: number) => {
      const { raw, cleaned } = state;
      const output = toNdArray(new Float64Array(channels.length * (cleaned.end - start)), [
        channels.length,
        cleaned.end - start,
      ]);
      const [rawRows, cleanedRows] = [raw, cleaned].map((buffer) => buffer.getRows(start, cleaned.end));
      for (const [channel, row] of rowsOf(output).entries())
        row.set(cleanedRows[channelIndices.indexOf(channel)] ?? rawRows[channel]);
      for (const buffer of [raw, cleaned]) buffer.discardBefore(cleaned.end);
      return output;
    };
    return {
      push(chunk) {
        const { rows } = readChunk('Asr.stream().push', chunk, channels.length);
        const start = state.cleaned.end;
        state.raw.append(rows);
        state.reconstructor.push(
          channelIndices.map((channel) => rows[channel]),
          state.cleaned,
        );
        return takeOutput(start);
      },
      flush() {
        const start = state.cleaned.end;
        state.reconstructor.flush(state.cleaned);
        const output = takeOutput(start);
        state = createState();
        return output;
      },
      reset() {
        state = createState();
      },
    };
  }

  /** @internal */
  createReconstructor(): AsrReconstructor {
    return new AsrReconstructor(this.#calibration, this.sampleRate);
  }

  /** Returns plain JSON that {@link Asr.fromJSON} loads. */
  toJSON(): SavedAsr {
    const { covariance, thresholds } = this.#calibration;
    const { sampleRate, channels, report } = this;
    return {
      ...SAVED,
      sampleRate,
      channels: [...channels],
      covariance: covariance.to2DArray(),
      thresholds: thresholds.to2DArray(),
      report: { ...report },
    };
  }
}
