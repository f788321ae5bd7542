// Draw the last moment of four simulated tunnel scenes in the terminal.
import { range } from '@mi/core';
import { renderClip, simulateScenes } from '@mi/simulate';

const SIZE = 40;
const SHADES = ' .:-=+*#%@';

for (const scene of simulateScenes({ count: 4 })) {
  const clip = renderClip(scene, { frames: 1, size: SIZE, start: 3.9 });
  const getShade = (row: number, column: number) =>
    SHADES[Math.floor((clip.get(0, row, column, 0) / 256) * SHADES.length)];
  console.log(
    `simulated: ${scene.label}, bend ${scene.bend.toFixed(0)} degrees, clarity ${scene.clarity.toFixed(2)}`,
  );
  for (const line of range(SIZE / 2))
    console.log(
      range(SIZE)
        .map((column) => getShade(2 * line, column))
        .join(''),
    );
}
