// Writes the simulated files that examples in the docs may assume to exist.
import { writeFileSync } from 'node:fs';
import { formatDriveLog } from '@mi/io';
import { writeEeg, writeVideo } from '@mi/io/node';
import { renderClip, simulateEeg, simulateScenes, simulateTurns } from '@mi/simulate';

const scenes = simulateScenes({ count: 24 });
await writeEeg('recording.edf', simulateEeg(scenes, { blocks: 1, eventLabels: 'label' }));
writeFileSync('drive.csv', formatDriveLog(simulateTurns({ turns: 40, drives: 1 })[0].log));
const clips = [4, 4, 2].map((duration, index) =>
  renderClip(scenes[index], { duration, frames: 10 * duration }),
);
await writeVideo('video.mp4', clips, { frameRate: 10 });
