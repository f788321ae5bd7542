import { writeSampleClipsArguments } from '../../generated/kernels';
import { defineFusedKernel } from '../../runtime/define-kernel';

const COLOR_COUNT = 3;
const TRANSFORM_LENGTH = 8;
const CYCLES_PER_PIXEL = 20;

export const sampleClipsKernel = defineFusedKernel(
  'MiSampleClips',
  (context, inputs, { size, mean, deviation }) => {
    const { frameIndices, transforms } = inputs;
    const [batchSize, frameCount] = frameIndices.shape;
    const frameWordCount = Math.ceil((COLOR_COUNT * size * size) / 4);
    const clips = Array.from({ length: batchSize }, (_, example) => inputs[`clip${example}`]);
    for (const clip of clips) context.assertShapes({ clip }, [Math.max(clip.shape[0], 1), frameWordCount]);
    context.assertShapes({ frameIndices }, [batchSize, frameCount]);
    context.assertShapes({ transforms }, [batchSize, TRANSFORM_LENGTH]);
    const y = context.createOutput([batchSize, frameCount, size, size, COLOR_COUNT]);
    const rowCount = batchSize * frameCount * size;
    context.runJob(
      context.exports.sampleClips,
      { itemCount: rowCount, cycleCount: rowCount * size * CYCLES_PER_PIXEL },
      writeSampleClipsArguments(context.arena, {
        size,
        frameCount,
        frameStride: 4 * frameWordCount,
        clipAddresses: context.writeIntegers(clips.map((clip) => context.getIntegerAddress(clip))),
        clipFrameCounts: context.writeIntegers(clips.map(({ shape }) => shape[0])),
        frameIndices: context.getIntegerAddress(frameIndices),
        transforms: context.getAddress(transforms),
        scale: context.writeFloats(deviation.map((value) => 1 / (255 * value))),
        shift: context.writeFloats(deviation.map((value, color) => -mean[color] / value)),
        y: y.address,
      }),
    );
    return y;
  },
);
