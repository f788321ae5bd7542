import { range } from '@mi/core';
import { probeVideo, readTable } from '@mi/io/node';
import { clipsBeforeManeuvers } from '@mi/study';
import { cutClips, readStimuli } from '@mi/study/node';
import type { CommandResult } from '../../shell/command';
import { openOutput } from '../../shell/output';
import { withProgress } from '../../shell/progress';

interface CutFlags {
  out: string;
  duration: number;
  normal: number;
  seed: number;
}

async function readManeuvers(path: string, minOnset: number, videoDuration: number) {
  const table = await readTable(path, { expect: ['label'] });
  const onsets = table.seconds(table.require('start', 'onset', 'time'));
  const ends = table.find('end') === undefined ? undefined : table.seconds('end', { allowMissing: true });
  const labels = table.labels('label');
  return range(labels.length).map((row) => {
    const onset = onsets[row];
    if (onset < minOnset || onset > videoDuration) {
      throw table.error(
        row,
        `start must be from ${minOnset} s (--duration) to ${videoDuration} s (the end of the video), got ${onset}`,
      );
    }
    return { onset, label: labels[row], end: Number.isFinite(ends?.[row]) ? ends?.[row] : undefined };
  });
}

/** Runs `mi collect cut`. */
export async function runCommand(
  videoPath: string,
  maneuversPath: string,
  { out, duration, normal, seed }: CutFlags,
): Promise<CommandResult> {
  openOutput({ out }, []);
  const { duration: videoDuration } = await probeVideo(videoPath);
  const maneuvers = await readManeuvers(maneuversPath, duration, videoDuration);
  const plans = clipsBeforeManeuvers(maneuvers, { duration, seed, normal: { count: normal, videoDuration } });
  const tablePath = await withProgress('Cutting clips', (reportProgress) =>
    cutClips(videoPath, plans, out, { onProgress: ({ done, total }) => reportProgress(done / total) }),
  );
  const clips = await readStimuli(out);
  return {
    json: { table: tablePath, added: plans.length, clips },
    lines: [`Cut ${plans.length} clips of ${duration} s. ${tablePath} now lists ${clips.length}.`],
  };
}
