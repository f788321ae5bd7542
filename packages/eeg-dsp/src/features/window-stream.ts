import { MiError, readOptions, rule } from '@mi/core';
import { findChannels } from '../channels/names';
import { readChunk, type SampleStream } from '../stream';
import { type CovarianceLayout, computeFilteredCovariances, designBandFilters } from './covariances';

export interface WindowStreamOptions {
  /** Seconds from one window to the next, rounded to samples. The default is 0.25. */
  stepSeconds?: number;
  /** The names of a chunk's rows. By default they are the model's channels. */
  channels?: readonly string[];
}

/** The features of one window, which is as long as the fitted trials. */
export interface WindowFeatures {
  /** Seconds from the stream's start to the window's end. */
  time: number;
  features: Float64Array;
}

/**
 * Creates a stream that treats each sliding window as a trial.
 *
 * @param layout The model's channels, bands and trial length.
 * @param options Unvalidated {@link WindowStreamOptions}.
 * @param toFeatures Converts one trial's band covariances to features.
 */
export function createWindowStream(
  functionName: string,
  layout: CovarianceLayout & { samples: number },
  options: unknown,
  toFeatures: (covariances: Float64Array) => Float64Array,
): SampleStream<WindowFeatures[]> {
  const { sampleRate, samples: sampleCount } = layout;
  const { stepSeconds, channels } = readOptions(functionName, options, {
    stepSeconds: rule.number({ above: 0 }).default(0.25),
    channels: rule.array(rule.string()).default([...layout.channels]),
  });
  if (layout.aligned) {
    const message =
      'the model was fitted to aligned covariances, and a stream is unaligned; use EegDecoder, which stores its alignment';
    throw new MiError('INVALID_INPUT', functionName, message);
  }
  const channelIndices = findChannels(functionName, channels, layout.channels);
  const filters = designBandFilters(functionName, layout.bands, sampleRate);
  const stepLength = Math.max(Math.round(stepSeconds * sampleRate), 1);
  const window = channelIndices.map(() => new Float64Array(sampleCount));
  // The index in the stream of the next sample, and of the first in the window that is being filled.
  let nextSampleIndex = 0;
  let windowStart = 0;
  return {
    push(chunk) {
      const { rows, sampleCount: chunkLength } = readChunk(`${functionName}().push`, chunk, channels.length);
      const results: WindowFeatures[] = [];
      for (;;) {
        const copyStart = Math.max(windowStart - nextSampleIndex, 0);
        const copyEnd = Math.min(windowStart + sampleCount - nextSampleIndex, chunkLength);
        if (copyEnd > copyStart)
          for (const [index, channelIndex] of channelIndices.entries())
            window[index].set(
              rows[channelIndex].subarray(copyStart, copyEnd),
              nextSampleIndex + copyStart - windowStart,
            );
        if (windowStart + sampleCount > nextSampleIndex + chunkLength) break;
        results.push({
          time: (windowStart + sampleCount) / sampleRate,
          features: toFeatures(computeFilteredCovariances([window], filters)),
        });
        for (const row of window) row.copyWithin(0, stepLength);
        windowStart += stepLength;
      }
      nextSampleIndex += chunkLength;
      return results;
    },
    reset() {
      nextSampleIndex = 0;
      windowStart = 0;
    },
  };
}
