// The passes over the samples that ICA needs. Whitening is in Float64, on blocks of [channelCount, blockLength].
// The iterations are in Float32, on whitened blocks of [blockLength, paddedComponentCount]; padding is zero and adds
// nothing to any sum. Each shard, a fixed range of blocks, has its own sums, so results do not depend on threads.
import { GEMM_SCRATCH_BYTES, gemm, TRANSPOSE_A } from '../../kernels/assembly/gemm-f32';
import { addRowProductsF64, multiplyF64 } from '../../kernels/assembly/gemm-f64';
import { expF32x4, logF32x4 } from '../../kernels/assembly/math-f32';
import { multiplyAddF32x4 } from '../../kernels/assembly/simd';
import { subtractFromRow, toByteCount } from './rows';

// A product of this many factors from 1 to 2 cannot overflow Float32. It divides the block length.
const FACTORS_PER_LOGARITHM = 60;

@unmanaged
class IcaJob {
  /** Float32, [blockCount, blockLength, paddedComponentCount]. */
  samplesAddress: usize;
  /** Float32, [paddedComponentCount, paddedComponentCount]. */
  transposedUnmixingAddress: usize;
  /** Float64, per shard: two vectors, then one or two square matrices, each of size paddedComponentCount. */
  sumsAddress: usize;
  sumsStride: usize;
  scratchAddress: usize;
  blockCount: i32;
  blocksPerShard: i32;
  blockLength: i32;
  /** The component count, rounded up to a multiple of 16. */
  paddedComponentCount: i32;
  componentCount: i32;
}

function centerBlock(block: usize, channelCount: i32, blockLength: i32, means: usize): void {
  for (let channel = 0; channel < channelCount; channel++) {
    subtractFromRow(
      block + toByteCount(channel * blockLength),
      blockLength,
      load<f64>(means + toByteCount(channel)),
    );
  }
}

/** Writes the lower triangle of the sum of x xᵀ for each block, after subtracting `means`. */
export function sumBlockProducts(
  begin: i32,
  end: i32,
  _threadIndex: i32,
  input: usize,
  output: usize,
  channelCount: i32,
  blockLength: i32,
  means: usize,
): void {
  const matrixBytes = toByteCount(channelCount * channelCount);
  const stride = toByteCount(blockLength);
  for (let index = begin; index < end; index++) {
    const block = input + index * channelCount * stride;
    const sums = output + index * matrixBytes;
    centerBlock(block, channelCount, blockLength, means);
    memory.fill(sums, 0, matrixBytes);
    addRowProductsF64(block, block, stride, sums, channelCount, channelCount, blockLength, true);
  }
}

/** Centers and whitens each block, and writes it to `job.samplesAddress`, starting at block `firstBlockIndex`. */
export function whitenBlocks(
  begin: i32,
  end: i32,
  threadIndex: i32,
  input: usize,
  firstBlockIndex: i32,
  channelCount: i32,
  means: usize,
  whitening: usize,
  jobAddress: usize,
): void {
  const job = changetype<IcaJob>(jobAddress);
  const blockLength = job.blockLength;
  const stride = toByteCount(blockLength);
  const sampleBytes = 4 * job.paddedComponentCount;
  const whitened =
    job.scratchAddress + threadIndex * getIcaScratchBytes(blockLength, job.paddedComponentCount);
  for (let index = begin; index < end; index++) {
    const block = input + index * channelCount * stride;
    const output = job.samplesAddress + (firstBlockIndex + index) * blockLength * sampleBytes;
    centerBlock(block, channelCount, blockLength, means);
    multiplyF64(whitening, block, stride, whitened, stride, job.componentCount, channelCount, blockLength);
    memory.fill(output, 0, blockLength * sampleBytes);
    for (let component = 0, source = whitened; component < job.componentCount; component++) {
      for (
        let sample = 0, target = output + 4 * component;
        sample < blockLength;
        sample++, source += 8, target += sampleBytes
      ) {
        store<f32>(target, f32(load<f64>(source)));
      }
    }
  }
}

/** Returns the bytes of scratch memory that each thread needs. */
export function getIcaScratchBytes(blockLength: i32, paddedComponentCount: i32): i32 {
  return GEMM_SCRATCH_BYTES + 4 * paddedComponentCount * (2 * blockLength + paddedComponentCount);
}

/** Adds four Float32 lanes to four Float64 sums. */
// @inline
function addWidened(sums: usize, values: v128): void {
  const upperLanes = v128.shuffle<f32>(values, values, 2, 3, 2, 3);
  v128.store(sums, f64x2.add(v128.load(sums), f64x2.promote_low_f32x4(values)));
  v128.store(sums, f64x2.add(v128.load(sums, 16), f64x2.promote_low_f32x4(upperLanes)), 16);
}

/** Writes tanh y for each source y, and adds ln cosh y and tanh² y to each component's sums. */
function applyTanh(
  sources: usize,
  tanhs: usize,
  blockLength: i32,
  stride: usize,
  logCoshSums: usize,
  squareSums: usize,
): void {
  const one = f32x4.splat(1);
  const signBit = f32x4.splat(-0.0);
  // A separate loop lets the long dependency chains of several exponentials overlap.
  for (let offset: usize = 0; offset < stride * blockLength; offset += 32) {
    const low = expF32x4(f32x4.mul(f32x4.abs(v128.load(sources + offset)), f32x4.splat(-2)));
    const high = expF32x4(f32x4.mul(f32x4.abs(v128.load(sources + offset, 16)), f32x4.splat(-2)));
    v128.store(tanhs + offset, low);
    v128.store(tanhs + offset, high, 16);
  }
  const chunkBytes = stride * FACTORS_PER_LOGARITHM;
  for (let chunk: usize = 0; chunk < stride * blockLength; chunk += chunkBytes) {
    for (let column: usize = 0; column < stride; column += 16) {
      let magnitudes = f32x4.splat(0);
      let squares = magnitudes;
      // ln cosh y = |y| + ln((1 + exp(-2 |y|)) / 2), so one logarithm of a product serves many samples.
      let product = f32x4.splat(f32(1) / f32(u64(1) << FACTORS_PER_LOGARITHM));
      for (let offset = chunk + column; offset < chunk + chunkBytes; offset += stride) {
        const source = v128.load(sources + offset);
        const decay = v128.load(tanhs + offset);
        const factor = f32x4.add(one, decay);
        const tanh = f32x4.div(f32x4.sub(one, decay), factor);
        v128.store(tanhs + offset, v128.or(tanh, v128.and(source, signBit)));
        magnitudes = f32x4.add(magnitudes, f32x4.abs(source));
        squares = multiplyAddF32x4(tanh, tanh, squares);
        product = f32x4.mul(product, factor);
      }
      addWidened(logCoshSums + 2 * column, f32x4.add(magnitudes, logF32x4(product)));
      addWidened(squareSums + 2 * column, squares);
    }
  }
}

/** Adds leftᵀ right, for two blocks, to Float64 `sums`. */
function addBlockProduct(
  job: IcaJob,
  left: usize,
  right: usize,
  product: usize,
  gemmScratch: usize,
  sums: usize,
): void {
  const stride = 4 * job.paddedComponentCount;
  gemm(
    TRANSPOSE_A,
    job.componentCount,
    job.paddedComponentCount,
    job.blockLength,
    left,
    stride,
    right,
    stride,
    product,
    stride,
    gemmScratch,
  );
  const byteCount = job.componentCount * stride;
  for (let offset = 0; offset < byteCount; offset += 16)
    addWidened(sums + 2 * offset, v128.load(product + offset));
}

/**
 * For shards `begin` to `end` - 1 and the sources y, sums ln cosh y, tanh² y and tanh(y) yᵀ, and with
 * `includeCurvature` also tanh²(y) (y²)ᵀ.
 */
export function sumIcaMoments(
  begin: i32,
  end: i32,
  threadIndex: i32,
  jobAddress: usize,
  includeCurvature: i32,
): void {
  const job = changetype<IcaJob>(jobAddress);
  const paddedComponentCount = job.paddedComponentCount;
  const stride = 4 * paddedComponentCount;
  const blockBytes = job.blockLength * stride;
  const sources =
    job.scratchAddress + threadIndex * getIcaScratchBytes(job.blockLength, paddedComponentCount);
  const tanhs = sources + blockBytes;
  const product = tanhs + blockBytes;
  const gemmScratch = product + paddedComponentCount * stride;
  for (let shard = begin; shard < end; shard++) {
    const logCoshSums = job.sumsAddress + shard * job.sumsStride;
    const squareSums = logCoshSums + toByteCount(paddedComponentCount);
    const productSums = squareSums + toByteCount(paddedComponentCount);
    const curvatureSums = productSums + toByteCount(paddedComponentCount * paddedComponentCount);
    memory.fill(logCoshSums, 0, includeCurvature ? job.sumsStride : curvatureSums - logCoshSums);
    const endBlock = min((shard + 1) * job.blocksPerShard, job.blockCount);
    for (let block = shard * job.blocksPerShard; block < endBlock; block++) {
      gemm(
        0,
        job.blockLength,
        paddedComponentCount,
        job.componentCount,
        job.samplesAddress + block * blockBytes,
        stride,
        job.transposedUnmixingAddress,
        stride,
        sources,
        stride,
        gemmScratch,
      );
      applyTanh(sources, tanhs, job.blockLength, stride, logCoshSums, squareSums);
      addBlockProduct(job, tanhs, sources, product, gemmScratch, productSums);
      if (!includeCurvature) continue;
      for (let address = sources; address < product; address += 16) {
        v128.store(address, f32x4.mul(v128.load(address), v128.load(address)));
      }
      addBlockProduct(job, tanhs, sources, product, gemmScratch, curvatureSums);
    }
  }
}
