import { addRowProductsF64, multiplyF64 } from '../../kernels/assembly/gemm-f64';
import { POINT_BYTES } from './butterflies';
import { getFftSize } from './fft';
import { filterGroup, transformGroup } from './fir';
import { sumRow, toByteCount } from './rows';

/**
 * Computes the covariance of trials `begin` to `end` - 1 in each band, as [trialCount, bandCount, channelCount,
 * channelCount]. A trial is transformed once for all bands, and its filtered samples stay in the thread's scratch
 * memory.
 */
export function computeBandCovariances(
  begin: i32,
  end: i32,
  threadIndex: i32,
  input: usize,
  output: usize,
  channelCount: i32,
  sampleCount: i32,
  bandCount: i32,
  blocksPerRow: i32,
  halfLength: i32,
  plan: usize,
  gains: usize,
  scratch: usize,
  scratchBytes: usize,
): void {
  const fftSize = getFftSize(plan);
  const blockCount = channelCount * blocksPerRow;
  const groupCount = (blockCount + 7) >> 3;
  const rowBytes = toByteCount(blocksPerRow * (fftSize - 2 * halfLength));
  const points = scratch + threadIndex * scratchBytes;
  const spectra = points + fftSize * POINT_BYTES;
  const filtered = spectra + groupCount * fftSize * POINT_BYTES;

  for (let trial = begin; trial < end; trial++) {
    const rows = input + trial * channelCount * (rowBytes + toByteCount(2 * halfLength));
    for (let group = 0; group < groupCount; group++) {
      transformGroup(
        rows,
        group,
        blockCount,
        blocksPerRow,
        halfLength,
        plan,
        spectra + group * fftSize * POINT_BYTES,
      );
    }
    for (let band = 0; band < bandCount; band++) {
      for (let group = 0; group < groupCount; group++) {
        const spectrum = spectra + group * fftSize * POINT_BYTES;
        filterGroup(
          spectrum,
          gains + toByteCount(band * fftSize),
          points,
          filtered,
          group,
          blockCount,
          halfLength,
          plan,
        );
      }
      computeCovariance(
        filtered,
        rowBytes,
        channelCount,
        sampleCount,
        output + toByteCount((trial * bandCount + band) * channelCount * channelCount),
      );
    }
  }
}

function computeCovariance(
  rows: usize,
  stride: usize,
  channelCount: i32,
  sampleCount: i32,
  result: usize,
): void {
  memory.fill(result, 0, toByteCount(channelCount * channelCount));
  addRowProductsF64(rows, rows, stride, result, channelCount, channelCount, sampleCount, true);
  for (let row = 0; row < channelCount; row++) {
    // The row's samples are no longer needed, so its first element stores its mean.
    const mean = sumRow(rows + stride * row, sampleCount) / sampleCount;
    store<f64>(rows + stride * row, mean);
    for (let column = 0; column <= row; column++) {
      const value =
        load<f64>(result + toByteCount(row * channelCount + column)) / sampleCount -
        mean * load<f64>(rows + stride * column);
      store<f64>(result + toByteCount(row * channelCount + column), value);
      store<f64>(result + toByteCount(column * channelCount + row), value);
    }
  }
}

/**
 * Computes the variance wᵀ C w of each spatial filter w, as [trialCount, bandCount, filterCount]. `filters` is
 * [bandCount, filterCount, channelCount], and `scratch` holds [filterCount, channelCount] per thread.
 */
export function computeFilterVariances(
  begin: i32,
  end: i32,
  threadIndex: i32,
  input: usize,
  output: usize,
  channelCount: i32,
  bandCount: i32,
  filters: usize,
  filterCount: i32,
  scratch: usize,
): void {
  const stride = toByteCount(channelCount);
  const products = scratch + threadIndex * filterCount * stride;
  for (let matrix = begin * bandCount; matrix < end * bandCount; matrix++) {
    const weights = filters + (matrix % bandCount) * filterCount * stride;
    multiplyF64(
      weights,
      input + matrix * channelCount * stride,
      stride,
      products,
      stride,
      filterCount,
      channelCount,
      channelCount,
    );
    for (let filter = 0; filter < filterCount; filter++) {
      let variance: f64 = 0;
      for (let offset = stride * filter; offset < stride * (filter + 1); offset += 8)
        variance += load<f64>(weights + offset) * load<f64>(products + offset);
      store<f64>(output + toByteCount(matrix * filterCount + filter), variance);
    }
  }
}
