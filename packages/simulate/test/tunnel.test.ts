import { mean } from '@mi/core';
import { renderClip, simulateScenes, TUNNEL_LABELS } from '@mi/simulate';
import { expect, test } from 'vitest';

const scenes = simulateScenes();

test('simulateScenes balances labels in a sequence that depends only on the seed', () => {
  for (const label of TUNNEL_LABELS) expect(scenes.filter((scene) => scene.label === label)).toHaveLength(39);
  expect(simulateScenes({ count: 5 })).toEqual(scenes.slice(0, 5));
  expect(simulateScenes({ count: 5, seed: 2 })).not.toEqual(scenes.slice(0, 5));
});

test('simulateScenes includes bends and obstacles in normal scenes', () => {
  const normal = scenes.filter((scene) => scene.label === 'normal');
  expect(normal.some((scene) => Math.abs(scene.bend) > 20)).toBe(true);
  expect(normal.some((scene) => scene.clearance !== undefined)).toBe(true);
});

test('renderClip depends on the road and not on the label', () => {
  const options = { frames: 2, size: 24 };
  const { data } = renderClip(scenes[0], options);
  expect(renderClip({ ...scenes[0], label: 'right', clarity: 0 }, options).data).toEqual(data);
  expect(renderClip({ ...scenes[0], bend: -scenes[0].bend }, options).data).not.toEqual(data);
  expect(mean(data)).toBeLessThan(100);
});

test('renderClip lights the right wall in a left bend', () => {
  const clip = renderClip(
    { ...scenes[0], bend: 60, clearance: undefined },
    { frames: 1, size: 32, start: 3.9 },
  );
  const computeBrightness = (firstColumn) =>
    mean(Array.from({ length: 12 }, (_, step) => clip.get(0, 16, firstColumn + step, 0)));
  expect(computeBrightness(16)).toBeGreaterThan(1.3 * computeBrightness(4));
});

test('renderClip renders the same frame for the same time in any interval', () => {
  const whole = renderClip(scenes[1], { frames: 4, size: 16 });
  const tail = renderClip(scenes[1], { frames: 3, size: 16, start: 1 });
  expect(tail.data).toEqual(whole.data.subarray(16 * 16 * 3));
  expect(() => renderClip(scenes[1], { start: 2, duration: 3 })).toThrow(/at most 4/);
});
