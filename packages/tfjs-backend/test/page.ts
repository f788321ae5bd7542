// The program that browser.test.ts runs in Chromium.
import { useSimdBackend } from '@mi/tfjs-backend';
import * as tf from '@tensorflow/tfjs';
import { fitStockModel } from './stock-model';

export async function runPageProgram() {
  const { threads, vectorBits } = await useSimdBackend({ threads: 2, vectorBits: 256 });
  const values = await fitStockModel();
  // Large enough to grow the heap and to run in parallel.
  const x = tf.sin(tf.range(0, 250_000)).reshape([500, 500]);
  values.push(...tf.matMul(x, x).abs().mean().dataSync());
  const blasErrorCode = await useSimdBackend({ blas: true }).catch(({ code }) => code);
  return { threads, vectorBits, values, blasErrorCode };
}
