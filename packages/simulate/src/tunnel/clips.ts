import { type Clip, MiError, readOptions, rule, toNdArray } from '@mi/core';
import { Camera } from './camera';
import { createSceneRule, SCENE_SECONDS, type TunnelScene } from './scenes';

/** Options of {@link renderClip}. */
export interface RenderOptions {
  /** The default is 16. The clip is divided into this many equal intervals, and a frame shows the end of each. */
  frames?: number;
  /** The side of a frame in pixels; 112 by default. */
  size?: number;
  /** Seconds into the scene, which lasts 4. The default is 0. */
  start?: number;
  /** Seconds; by default the rest of the scene. */
  duration?: number;
}

/**
 * Renders simulated video of a scene, lit only by the headlamps, with dust and sensor noise.
 *
 * @param scene From {@link simulateScenes}. Its label is not read.
 * @returns RGB bytes, [frames, size, size, 3].
 * @throws `INVALID_OPTION` if the interval extends past the scene.
 */
export function renderClip(scene: TunnelScene, options?: RenderOptions): Clip {
  const functionName = 'renderClip';
  const {
    frames: frameCount,
    size,
    start,
    ...settings
  } = readOptions(functionName, options, {
    frames: rule.integer({ min: 1, max: 480 }).default(16),
    size: rule.integer({ min: 4, max: 1024 }).default(112),
    start: rule.number({ min: 0, below: SCENE_SECONDS }).default(0),
    duration: rule.number({ above: 0 }).optional(),
  });
  const duration = settings.duration ?? SCENE_SECONDS - start;
  if (start + duration > SCENE_SECONDS + 1e-9) {
    const message = `start + duration must be at most ${SCENE_SECONDS} (the scene's length), got ${start + duration}`;
    throw new MiError('INVALID_OPTION', functionName, message);
  }

  const camera = new Camera(createSceneRule().check(functionName, 'scene', scene), size);
  const frameBytes = size * size * 3;
  const data = new Uint8Array(frameCount * frameBytes);
  for (let frame = 0; frame < frameCount; frame++) {
    camera.renderFrame(
      start + ((frame + 1) * duration) / frameCount,
      new Uint8ClampedArray(data.buffer, frame * frameBytes, frameBytes),
    );
  }
  return toNdArray(data, [frameCount, size, size, 3]);
}
