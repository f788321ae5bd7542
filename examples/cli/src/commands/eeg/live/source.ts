/** Consecutive live samples. */
export interface LiveChunk {
  /** One row per channel of the source, in microvolts. NaN marks a missing sample. */
  rows: Float64Array[];
  /** The time that is missing before these samples, if they follow a dropout. */
  gapSeconds?: number;
  /** Returns the seconds that have passed since the sample at `index` was recorded, or else received. */
  getAgeSeconds(index: number): number;
}

/** A live signal. */
export interface LiveSource {
  channels: string[];
  chunks: AsyncIterable<LiveChunk>;
}
