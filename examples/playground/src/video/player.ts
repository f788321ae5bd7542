import type { ClipPrediction } from './worker';

const FRAME_MS = 125;

/** Returns a function that plays a clip on `canvas` once, and leaves its last frame showing. */
export function createClipPlayer(canvas: HTMLCanvasElement): (clip: ClipPrediction['clip']) => void {
  let timer: number | undefined;
  return ({ data, shape: [frameCount, height, width] }) => {
    Object.assign(canvas, { width, height });
    const image = new ImageData(width, height);
    image.data.fill(255);
    const showFrame = (frame: number) => {
      for (let pixel = 0; pixel < width * height; pixel++) {
        const offset = 3 * (frame * width * height + pixel);
        image.data.set(data.subarray(offset, offset + 3), 4 * pixel);
      }
      canvas.getContext('2d')?.putImageData(image, 0, 0);
      if (frame + 1 < frameCount) timer = window.setTimeout(showFrame, FRAME_MS, frame + 1);
    };
    clearTimeout(timer);
    showFrame(0);
  };
}
