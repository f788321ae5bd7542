import { readFileSync } from 'node:fs';
import { range, sum } from '@mi/core';
import { describe, expect, test } from 'vitest';
import { dataDirectory, getDataPath } from '../../../test/environment';
import { expectMonotonicHistory } from '../../gmm/test/helpers';
import { GmmHmm } from '../src';

function readRows(file: string): string[][] {
  const lines = readFileSync(getDataPath('vehicle', 'kitti', file), 'utf8')
    .trim()
    .split(/\r?\n/);
  return lines.slice(1).map((line) => line.split(','));
}

describe('GmmHmm.fit', () => {
  test.skipIf(!dataDirectory)(
    "fits the paper's topology to every fold of the KITTI turns, with or without priors",
    () => {
      const drives = new Map(range(6).map((drive) => [`0${drive}.csv`, readRows(`0${drive}.csv`)]));
      const turns = readRows('turns.csv').map(([file, start, end, label]) => {
        const rows = drives
          .get(file)!
          .filter(([time]) => Number(time) >= Number(start) && Number(time) <= Number(end));
        return { file, label, frames: rows.map((row) => row.slice(1, 4).map(Number)) };
      });
      for (const heldOut of drives.keys()) {
        for (const label of ['normal', 'sharp']) {
          for (const [prior, maxFrameCount] of [
            [0, 6],
            [0, Infinity],
            [0.01, 6],
            [0.01, Infinity],
          ]) {
            const training = turns
              .filter((turn) => turn.file !== heldOut && turn.label === label)
              .map((turn) => turn.frames.slice(0, maxFrameCount));
            const model = GmmHmm.fit(training, { states: 2, mixtures: 3, covariance: 'full', prior });
            expectMonotonicHistory(model.report);
            expect(Number.isFinite(sum(model.logLikelihoods(turns.map((turn) => turn.frames))))).toBe(true);
          }
        }
      }
    },
  );
});
