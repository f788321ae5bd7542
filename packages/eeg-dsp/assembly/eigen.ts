// The symmetric eigendecomposition: Householder tridiagonalization, then implicit QL with Wilkinson shifts.
// Working matrices have rows padded with zeros to a multiple of 4 values, so that loops need no remainder.
import { multiplyF64 } from '../../kernels/assembly/gemm-f64';
import { multiplyAddF64x2, sumLanesF64x2 } from '../../kernels/assembly/simd';
import { applyCongruenceTransforms } from './mix';
import { toByteCount } from './rows';

// A matrix takes about 2 sweeps per eigenvalue. The limit only guarantees termination.
const MAX_SWEEP_COUNT = 60;

// @inline
function getPaddedBytes(length: i32): usize {
  return toByteCount((length + 3) & ~3);
}

/** Returns the number of Float64 values of scratch memory that one decomposition needs. */
export function getEigenScratchLength(size: i32): i32 {
  return (2 * size + 4) * ((size + 3) & ~3);
}

// @inline
function computeDot(a: usize, b: usize, byteCount: usize): f64 {
  let sum0 = f64x2.splat(0);
  let sum1 = sum0;
  for (let offset: usize = 0; offset < byteCount; offset += 32) {
    sum0 = multiplyAddF64x2(v128.load(a + offset), v128.load(b + offset), sum0);
    sum1 = multiplyAddF64x2(v128.load(a + offset, 16), v128.load(b + offset, 16), sum1);
  }
  return sumLanesF64x2(f64x2.add(sum0, sum1));
}

// @inline
function addScaled(target: usize, source: usize, factor: f64, byteCount: usize): void {
  const factors = f64x2.splat(factor);
  for (const end = target + byteCount; target < end; target += 32, source += 32) {
    const low = multiplyAddF64x2(factors, v128.load(source), v128.load(target));
    const high = multiplyAddF64x2(factors, v128.load(source, 16), v128.load(target, 16));
    v128.store(target, low);
    v128.store(target, high, 16);
  }
}

/** Adds `aFactor` a + `bFactor` b to `target`. */
// @inline
function addTwoScaled(target: usize, a: usize, aFactor: f64, b: usize, bFactor: f64, byteCount: usize): void {
  const aFactors = f64x2.splat(aFactor);
  const bFactors = f64x2.splat(bFactor);
  for (const end = target + byteCount; target < end; target += 32, a += 32, b += 32) {
    const low = multiplyAddF64x2(
      aFactors,
      v128.load(a),
      multiplyAddF64x2(bFactors, v128.load(b), v128.load(target)),
    );
    const high = multiplyAddF64x2(
      aFactors,
      v128.load(a, 16),
      multiplyAddF64x2(bFactors, v128.load(b, 16), v128.load(target, 16)),
    );
    v128.store(target, low);
    v128.store(target, high, 16);
  }
}

/** Applies a Givens rotation to two rows. */
// @inline
function rotateRows(upper: usize, lower: usize, cosine: f64, sine: f64, byteCount: usize): void {
  const cosines = f64x2.splat(cosine);
  const sines = f64x2.splat(sine);
  const negatedSines = f64x2.splat(-sine);
  for (const end = upper + byteCount; upper < end; upper += 32, lower += 32) {
    const upper0 = v128.load(upper);
    const upper1 = v128.load(upper, 16);
    const lower0 = v128.load(lower);
    const lower1 = v128.load(lower, 16);
    v128.store(lower, multiplyAddF64x2(cosines, lower0, f64x2.mul(sines, upper0)));
    v128.store(lower, multiplyAddF64x2(cosines, lower1, f64x2.mul(sines, upper1)), 16);
    v128.store(upper, multiplyAddF64x2(negatedSines, lower0, f64x2.mul(cosines, upper0)));
    v128.store(upper, multiplyAddF64x2(negatedSines, lower1, f64x2.mul(cosines, upper1)), 16);
  }
}

/**
 * Reduces `matrix` to tridiagonal form, from its last row up. Row k then holds the vector v of the reflector
 * I - v vᵀ, and `offDiagonal[k]` couples rows k and k + 1.
 */
function tridiagonalize(matrix: usize, size: i32, diagonal: usize, offDiagonal: usize, update: usize): void {
  const stride = getPaddedBytes(size);
  for (let step = size - 1; step > 0; step--) {
    const reflector = matrix + step * stride;
    const byteCount = getPaddedBytes(step);
    store<f64>(diagonal + toByteCount(step), load<f64>(reflector + toByteCount(step)));
    memory.fill(reflector + toByteCount(step), 0, stride - toByteCount(step));
    const pivot = load<f64>(reflector + toByteCount(step - 1));
    const norm = sqrt(computeDot(reflector, reflector, byteCount));
    // Entries are scaled to at most 1, so a smaller row is far below the rounding error.
    if (norm < 1e-100) {
      store<f64>(offDiagonal + toByteCount(step - 1), 0);
      continue;
    }
    store<f64>(offDiagonal + toByteCount(step - 1), -copysign(norm, pivot));
    store<f64>(reflector + toByteCount(step - 1), pivot + copysign(norm, pivot));
    const scale = 1 / sqrt(norm * (norm + abs(pivot)));
    for (let offset: usize = 0; offset < byteCount; offset += 16) {
      v128.store(reflector + offset, f64x2.mul(v128.load(reflector + offset), f64x2.splat(scale)));
    }

    // With w = A v - (vᵀ A v / 2) v, the reflected matrix is A - v wᵀ - w vᵀ.
    memory.fill(update, 0, byteCount);
    for (let row = 0; row < step; row++) {
      store<f64>(update + toByteCount(row), computeDot(matrix + row * stride, reflector, byteCount));
    }
    addScaled(update, reflector, -0.5 * computeDot(update, reflector, byteCount), byteCount);
    for (let row = 0; row < step; row++) {
      const offset = toByteCount(row);
      addTwoScaled(
        matrix + row * stride,
        update,
        -load<f64>(reflector + offset),
        reflector,
        -load<f64>(update + offset),
        byteCount,
      );
    }
  }
  store<f64>(diagonal, load<f64>(matrix));
  store<f64>(offDiagonal + toByteCount(size - 1), 0);
}

/** Writes the product of the reflectors of `tridiagonalize` into `vectors`. */
function accumulateReflectors(reflectors: usize, size: i32, vectors: usize): void {
  const stride = getPaddedBytes(size);
  memory.fill(vectors, 0, size * stride);
  for (let step = 0; step < size; step++) {
    const reflector = reflectors + step * stride;
    const byteCount = getPaddedBytes(step);
    for (let row = vectors; row < vectors + step * stride; row += stride) {
      addScaled(row, reflector, -computeDot(row, reflector, byteCount), byteCount);
    }
    store<f64>(vectors + step * stride + toByteCount(step), 1);
  }
}

/** Runs one implicit QL sweep over rows `first` to `last` of the tridiagonal matrix. */
function runQlSweep(
  diagonal: usize,
  offDiagonal: usize,
  first: i32,
  last: i32,
  vectors: usize,
  stride: usize,
): void {
  const leading = load<f64>(diagonal + toByteCount(first));
  const coupling = load<f64>(offDiagonal + toByteCount(first));
  const ratio = (load<f64>(diagonal + toByteCount(first + 1)) - leading) / (2 * coupling);
  const shift = leading - coupling / (ratio + copysign(sqrt(ratio * ratio + 1), ratio));
  let pivot = load<f64>(diagonal + toByteCount(last)) - shift;
  let sine: f64 = 1;
  let cosine: f64 = 1;
  let correction: f64 = 0;
  for (let row = last - 1; row >= first; row--) {
    const offset = toByteCount(row);
    const bulge = sine * load<f64>(offDiagonal + offset);
    const rotatedCoupling = cosine * load<f64>(offDiagonal + offset);
    const radius = sqrt(bulge * bulge + pivot * pivot);
    const lowerDiagonal = load<f64>(diagonal + offset, 8) - correction;
    store<f64>(offDiagonal + offset, radius, 8);
    if (radius === 0) {
      // Underflow has split the matrix at this row.
      store<f64>(diagonal + offset, lowerDiagonal, 8);
      store<f64>(offDiagonal + toByteCount(last), 0);
      return;
    }
    sine = bulge / radius;
    cosine = pivot / radius;
    const mixed = (load<f64>(diagonal + offset) - lowerDiagonal) * sine + 2 * rotatedCoupling * cosine;
    correction = sine * mixed;
    store<f64>(diagonal + offset, lowerDiagonal + correction, 8);
    pivot = cosine * mixed - rotatedCoupling;
    rotateRows(vectors + row * stride, vectors + (row + 1) * stride, cosine, sine, stride);
  }
  store<f64>(diagonal + toByteCount(first), leading - correction);
  store<f64>(offDiagonal + toByteCount(first), pivot);
  store<f64>(offDiagonal + toByteCount(last), 0);
}

function diagonalize(diagonal: usize, offDiagonal: usize, size: i32, vectors: usize): void {
  for (let first = 0; first < size; first++) {
    for (let sweep = 0; sweep < MAX_SWEEP_COUNT; sweep++) {
      let last = first;
      while (abs(load<f64>(offDiagonal + toByteCount(last))) > f64.EPSILON / 2) last++;
      if (last === first) break;
      runQlSweep(diagonal, offDiagonal, first, last, vectors, getPaddedBytes(size));
    }
  }
}

/** Replaces the finite, symmetric `matrix` by its eigenvectors, one per row, and writes the unsorted eigenvalues. */
export function decomposeSymmetric(matrix: usize, size: i32, values: usize, scratch: usize): void {
  const stride = getPaddedBytes(size);
  const rowBytes = toByteCount(size);
  const reduced = scratch;
  const vectors = reduced + size * stride;
  const offDiagonal = vectors + size * stride;
  const update = offDiagonal + stride;

  let magnitude: f64 = 1e-300;
  for (let address = matrix; address < matrix + size * rowBytes; address += 8) {
    if (abs(load<f64>(address)) > magnitude) magnitude = abs(load<f64>(address));
  }
  memory.fill(reduced, 0, size * stride);
  const scale = 1 / magnitude;
  for (let row = 0; row < size; row++) {
    for (let offset: usize = 0; offset < rowBytes; offset += 8) {
      store<f64>(reduced + row * stride + offset, scale * load<f64>(matrix + row * rowBytes + offset));
    }
  }
  tridiagonalize(reduced, size, values, offDiagonal, update);
  accumulateReflectors(reduced, size, vectors);
  diagonalize(values, offDiagonal, size, vectors);
  for (let row = 0; row < size; row++) {
    store<f64>(values + toByteCount(row), magnitude * load<f64>(values + toByteCount(row)));
    memory.copy(matrix + row * rowBytes, vectors + row * stride, rowBytes);
  }
}

/** Replaces matrices `begin` to `end` - 1, each C, by log(W C Wᵀ). Eigenvalues are floored relative to the largest. */
export function computeWhitenedLogarithms(
  begin: i32,
  end: i32,
  threadIndex: i32,
  matrices: usize,
  whitening: usize,
  transposedWhitening: usize,
  size: i32,
  minRelativeEigenvalue: f64,
  scratch: usize,
): void {
  const rowBytes = toByteCount(size);
  const scaledVectors = scratch + threadIndex * toByteCount(getEigenScratchLength(size));
  const logarithm = scaledVectors + size * rowBytes;
  const values = scaledVectors + (2 * size + 2) * getPaddedBytes(size);
  for (let index = begin; index < end; index++) {
    const matrix = matrices + index * size * rowBytes;
    applyCongruenceTransforms(
      0,
      1,
      0,
      matrix,
      matrix,
      whitening,
      transposedWhitening,
      size,
      size,
      scaledVectors,
    );
    decomposeSymmetric(matrix, size, values, scaledVectors);
    let minEigenvalue = f64.MIN_VALUE;
    for (let row = 0; row < size; row++) {
      minEigenvalue = max(minEigenvalue, minRelativeEigenvalue * load<f64>(values + toByteCount(row)));
    }
    for (let row = 0; row < size; row++) {
      const logValue = Math.log(max(load<f64>(values + toByteCount(row)), minEigenvalue));
      for (let column = 0; column < size; column++) {
        const entry = load<f64>(matrix + row * rowBytes + toByteCount(column));
        store<f64>(scaledVectors + column * rowBytes + toByteCount(row), logValue * entry);
      }
    }
    multiplyF64(scaledVectors, matrix, rowBytes, logarithm, rowBytes, size, size, size);
    memory.copy(matrix, logarithm, size * rowBytes);
  }
}
