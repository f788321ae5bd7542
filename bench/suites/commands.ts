// Each subcommand as a user runs it, from a cold start, on simulated files of three sizes.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { bundleCli } from '../../scripts/bundle-cli';
import { type Benchmark, measureMilliseconds, withTemporaryDirectory } from '../harness';

interface CommandGroup {
  name: string;
  unit: string;
  sizes: number[];
  /** The first command creates the files that the others read. */
  getCommands(size: number): string[];
}

const COMMAND_GROUPS: CommandGroup[] = [
  {
    name: 'turning',
    unit: 'turns',
    sizes: [12, 120, 1200],
    getCommands: (turnCount) => [
      `simulate --only turning --turns ${turnCount} --drives 3 --out data`,
      'turning label data/drives',
      'turning train data/drives --no-evaluate',
      'turning evaluate data/drives',
      'turning predict data/drives/drive-01.csv',
    ],
  },
  {
    name: 'maneuver',
    unit: 'turns',
    sizes: [12, 120, 1200],
    getCommands: (turnCount) => [
      `simulate --only turning --turns ${turnCount} --drives 3 --out data`,
      'maneuver train data/drives --maneuvers data/drives/turns.csv --no-evaluate',
      'maneuver evaluate data/drives --maneuvers data/drives/turns.csv',
      'maneuver predict data/drives/drive-01.csv',
    ],
  },
  {
    name: 'eeg',
    unit: 'trials',
    sizes: [24, 96, 960],
    getCommands: (trialCount) => [
      `simulate --only eeg --clips ${trialCount} --subjects 1 --blocks 1 --out data`,
      'eeg info data/eeg/s01.edf',
      'eeg clean data/eeg/s01.edf',
      'eeg decode data/eeg/s01.edf --classes left,right,normal,avoidance --no-network',
      'eeg predict data/eeg/s01.edf --events left,right,normal,avoidance',
    ],
  },
  {
    name: 'distill',
    unit: 'clips',
    sizes: [24, 80, 800],
    getCommands: (clipCount) => [
      `simulate --only distill --clips ${clipCount} --size 32 --subjects 2 --blocks 1 --test-clips 0 --out data`,
      'distill train data/manifest.json --preset reduced --folds 2 --epochs 2 --teacher-epochs 2',
      'distill predict out/distill-train/student.safetensors data/video.mp4',
      'distill export out/distill-train/student.safetensors',
    ],
  },
];

/** Times `commands` in order in an empty directory. */
function timeCommands(commands: string[], repeats = 1): Promise<number[]> {
  return withTemporaryDirectory(async (directory) => {
    const miPath = await bundleCli(join(directory, 'bundle'));
    const times: number[] = [];
    for (const command of commands) {
      const runCommand = () =>
        execFileSync(process.execPath, [miPath, ...command.split(' ')], { cwd: directory, stdio: 'pipe' });
      times.push(await measureMilliseconds(runCommand, { warmups: 0, repeats }));
    }
    return times;
  });
}

export const benchmarks: Benchmark[] = [
  {
    name: 'commands/help',
    async *run() {
      const [milliseconds] = await timeCommands(['--help'], 9);
      yield { work: '`mi --help`', milliseconds };
    },
  },
  ...COMMAND_GROUPS.map(({ name, unit, sizes, getCommands }) => ({
    name: `commands/${name}`,
    async *run() {
      const times: number[][] = [];
      for (const size of sizes) times.push(await timeCommands(getCommands(size)));
      for (const [index, command] of getCommands(0).entries()) {
        const subcommand = command.startsWith('simulate')
          ? command.split(' ', 3).join(' ')
          : command.split(' ', 2).join(' ');
        const note = sizes
          .slice(1)
          .map((size, sizeIndex) => `${size}: ${(times[sizeIndex + 1][index] / 1000).toFixed(2)} s`);
        yield {
          work: `\`mi ${subcommand}\`, ${sizes[0]} ${unit}`,
          milliseconds: times[0][index],
          note: note.join('; '),
        };
      }
    },
  })),
];
