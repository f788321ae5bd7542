import { multiplyAddF32x4 } from './simd';

/** Returns the sums of the lanes of four vectors, as one vector. */
// @inline
function sumLanesOfFour(first: v128, second: v128, third: v128, fourth: v128): v128 {
  const low = f32x4.add(
    v128.shuffle<f32>(first, second, 0, 4, 1, 5),
    v128.shuffle<f32>(first, second, 2, 6, 3, 7),
  );
  const high = f32x4.add(
    v128.shuffle<f32>(third, fourth, 0, 4, 1, 5),
    v128.shuffle<f32>(third, fourth, 2, 6, 3, 7),
  );
  return f32x4.add(v128.shuffle<f64>(low, high, 0, 2), v128.shuffle<f64>(low, high, 1, 3));
}

/** Computes four columns of c = a bᵀ as dot products, which read b along its rows. k is a multiple of 4. */
export function multiplyByFourRows(
  m: i32,
  k: i32,
  a: usize,
  aStride: i32,
  b: usize,
  bStride: i32,
  c: usize,
  cStride: i32,
): void {
  for (; m > 0; m -= 2, a += 2 * aStride, c += 2 * cStride) {
    const nextRow = m > 1 ? a + aStride : a;
    const b1 = b + bStride;
    const b2 = b1 + bStride;
    const b3 = b2 + bStride;
    let top0 = f32x4.splat(0);
    let top1 = top0;
    let top2 = top0;
    let top3 = top0;
    let bottom0 = top0;
    let bottom1 = top0;
    let bottom2 = top0;
    let bottom3 = top0;
    let offset = 0;
    do {
      const top = v128.load(a + offset);
      const bottom = v128.load(nextRow + offset);
      const row0 = v128.load(b + offset);
      const row1 = v128.load(b1 + offset);
      const row2 = v128.load(b2 + offset);
      const row3 = v128.load(b3 + offset);
      top0 = multiplyAddF32x4(top, row0, top0);
      top1 = multiplyAddF32x4(top, row1, top1);
      top2 = multiplyAddF32x4(top, row2, top2);
      top3 = multiplyAddF32x4(top, row3, top3);
      bottom0 = multiplyAddF32x4(bottom, row0, bottom0);
      bottom1 = multiplyAddF32x4(bottom, row1, bottom1);
      bottom2 = multiplyAddF32x4(bottom, row2, bottom2);
      bottom3 = multiplyAddF32x4(bottom, row3, bottom3);
      offset += 16;
    } while (offset !== 4 * k);
    v128.store(c, sumLanesOfFour(top0, top1, top2, top3));
    if (m > 1) v128.store(c + cStride, sumLanesOfFour(bottom0, bottom1, bottom2, bottom3));
  }
}
