import { pick } from '@mi/eval';
import { getMirroredClassIndices, type TrainerOptions } from '@mi/models';
import { getBlobBuffer } from '../store/blobs';
import type { Store } from '../store/store';
import type { Distillation, Network, SequenceTarget } from './run';

type TargetLoader = NonNullable<TrainerOptions['targets']>;
type Batch = Parameters<TargetLoader>[0];

/** Loads a sequence target, and returns a function that samples it at a batch's frames. */
async function loadSequenceSampler(
  store: Store,
  target: SequenceTarget,
  rowIndices: number[],
  storedFrameCount: number,
) {
  const { key, mirroredKey, timeStepCount, channelCount } = target;
  const values = new Float16Array(await getBlobBuffer(store, key));
  const mirroredValues = mirroredKey ? new Float16Array(await getBlobBuffer(store, mirroredKey)) : values;
  // A stored frame is the last one of its part of the clip, so it maps to the last time step of that part.
  const toTimeStep = (frame: number) => Math.ceil(((frame + 1) * timeStepCount) / storedFrameCount) - 1;
  return ({ indices, mirrored, frameIndices }: Batch) => {
    const clipFrames = frameIndices as number[][];
    const frameCount = clipFrames[0].length;
    const data = new Float32Array(indices.length * frameCount * channelCount);
    for (const [example, index] of indices.entries()) {
      if (rowIndices[index] < 0) continue;
      const source = mirrored[example] ? mirroredValues : values;
      for (const [position, frame] of clipFrames[example].entries()) {
        const offset = (rowIndices[index] * timeStepCount + toTimeStep(frame)) * channelCount;
        data.set(
          source.subarray(offset, offset + channelCount),
          (example * frameCount + position) * channelCount,
        );
      }
    }
    return { data, shape: [indices.length, frameCount, channelCount] };
  };
}

/**
 * Loads a student's teacher targets.
 *
 * @returns The trainer options that add the auxiliary heads and supply each batch's targets.
 */
export async function loadTargets(
  store: Store,
  { classes, video }: Network,
  distillation: Distillation,
): Promise<Required<Pick<TrainerOptions, 'auxiliaryHeads' | 'targets'>>> {
  const { rowIndices, softLabels } = distillation;
  const auxiliaryHeads: Record<string, number> = {};
  const samplers: Record<string, (batch: Batch) => ReturnType<TargetLoader>[string]> = {
    mask: ({ indices }) => indices.map((index) => Number(rowIndices[index] >= 0)),
  };
  for (const name of ['features', 'signal'] as const) {
    const target = distillation[name];
    if (!target) continue;
    auxiliaryHeads[name] = target.channelCount;
    samplers[name] = await loadSequenceSampler(store, target, rowIndices, video?.storedFrames as number);
  }
  if (softLabels) {
    const flippedClasses = getMirroredClassIndices(
      classes,
      (video?.mirrorPairs as [string, string][]) ?? false,
    );
    const zeros = classes.map(() => 0);
    samplers.softLabels = ({ indices, mirrored }) =>
      indices.map((index, example) => {
        const row = softLabels[rowIndices[index]] ?? zeros;
        return mirrored[example] ? pick(row, flippedClasses) : row;
      });
  }
  return {
    auxiliaryHeads,
    targets: (batch) =>
      Object.fromEntries(Object.entries(samplers).map(([name, sample]) => [name, sample(batch)])),
  };
}
