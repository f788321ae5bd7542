import { writeVideo } from '@mi/io/node';
import { renderClip, SCENE_SECONDS, type TunnelScene } from '@mi/simulate';
import { withProgress } from '../../shell/progress';

/** Renders `scenes` end to end into the video file at `path`, with frames of `size` x `size` pixels. */
export function writeSceneVideo(
  path: string,
  scenes: TunnelScene[],
  size: number,
  frameRate: number,
): Promise<void> {
  return withProgress('Rendering video', (reportProgress) => {
    function* renderClips() {
      for (const [index, scene] of scenes.entries()) {
        reportProgress(index / scenes.length, scene.id);
        yield renderClip(scene, { frames: SCENE_SECONDS * frameRate, size });
      }
    }
    return writeVideo(path, renderClips(), { frameRate });
  });
}
