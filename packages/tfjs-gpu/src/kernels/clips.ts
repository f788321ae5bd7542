import { assertShapes } from '@mi/tfjs-common';
import { DEFAULT_WORKGROUP_SIZE, unroll } from '../program/shader';
import type { FusedKernelTable } from './kernel';

const COLOR_COUNT = 3;
const TRANSFORM_LENGTH = 8;

const DECLARATIONS = `
  fn loadByte(frameStart: i32, index: i32) -> f32 {
    return f32((clip[frameStart + (index >> 2)] >> (8 * u32(index & 3))) & 255);
  }
  fn loadPixel(frameStart: i32, column: i32, row: i32) -> vec3f {
    let index = ${COLOR_COUNT} * (row * args.size + column);
    return vec3f(${unroll(COLOR_COUNT, (color) => `loadByte(frameStart, index + ${color})`, ', ')});
  }`;

/** One thread computes one pixel of one example. */
const BODY = `
  if (globalIndex >= args.pixelCount) { return; }
  let frame = args.example * args.frameCount + divide(globalIndex, args.size * args.size);
  let frameStart = clamp(frameIndices[frame], 0, args.storedFrameCount - 1) * args.wordsPerFrame;
  let transformLow = transforms[2 * args.example];
  let transformHigh = transforms[2 * args.example + 1];
  let center = f32(args.size - 1) / 2.0;
  let pixel = vec2i(modulo(globalIndex, args.size), modulo(divide(globalIndex, args.size), args.size));
  let homogeneous = vec3f(vec2f(pixel) - center, f32(args.size));
  let warped = vec2f(dot(transformLow.xyz, homogeneous), dot(vec3f(transformLow.w, transformHigh.xy), homogeneous)) + center;
  let source = clamp(warped, vec2f(), vec2f(2.0 * center));
  let low = clamp(vec2i(source), vec2i(), vec2i(args.size - 1));
  let high = min(low + 1, vec2i(args.size - 1));
  let weight = source - vec2f(low);
  let upper = mix(loadPixel(frameStart, low.x, low.y), loadPixel(frameStart, high.x, low.y), weight.x);
  let lower = mix(loadPixel(frameStart, low.x, high.y), loadPixel(frameStart, high.x, high.y), weight.x);
  let gain = transformHigh.z;
  let offset = transformHigh.w;
  let color = saturate((gain * mix(upper, lower, weight.y) + offset) / 255.0);
  let start = ${COLOR_COUNT} * (args.example * args.pixelCount + globalIndex);
  ${unroll(COLOR_COUNT, (color) => `batch[start + ${color}] = (color[${color}] - args.mean${color}) / args.deviation${color};`)}`;

/** The kernel that decodes, warps and standardizes video clips. */
export const clipKernels: FusedKernelTable<'MiSampleClips'> = {
  MiSampleClips(builder, inputs, { size, mean, deviation }) {
    const { frameIndices, transforms } = inputs;
    const [batchSize, frameCount] = frameIndices.shape;
    const wordsPerFrame = Math.ceil((COLOR_COUNT * size * size) / 4);
    assertShapes('MiSampleClips', { frameIndices }, [batchSize, frameCount]);
    assertShapes('MiSampleClips', { transforms }, [batchSize, TRANSFORM_LENGTH]);
    const batch = builder.allocate([batchSize, frameCount, size, size, COLOR_COUNT]);
    const pixelCount = frameCount * size * size;
    const createColorEntries = (name: string, values: number[]) =>
      values.map((value, color) => [name + color, value]);
    const floats = Object.fromEntries([
      ...createColorEntries('mean', mean),
      ...createColorEntries('deviation', deviation),
    ]);
    for (let example = 0; example < batchSize; example++) {
      const clip = inputs[`clip${example}`];
      const [storedFrameCount] = clip.shape;
      assertShapes('MiSampleClips', { [`clip${example}`]: clip }, [
        Math.max(storedFrameCount, 1),
        wordsPerFrame,
      ]);
      builder.dispatch({
        label: `Sample clip [${batch.shape.slice(1)}]`,
        bindings: {
          clip: { operand: clip, elementType: 'u32', access: 'read' },
          frameIndices: { operand: frameIndices, elementType: 'i32', access: 'read' },
          transforms: { operand: transforms, elementType: 'vec4f', access: 'read' },
          batch: { operand: batch, elementType: 'f32', access: 'write' },
        },
        integers: { example, pixelCount, frameCount, wordsPerFrame, storedFrameCount, size },
        floats,
        workgroupSize: DEFAULT_WORKGROUP_SIZE,
        workgroupCount: Math.ceil(pixelCount / DEFAULT_WORKGROUP_SIZE),
        declarations: DECLARATIONS,
        body: BODY,
      });
    }
    return batch;
  },
};
