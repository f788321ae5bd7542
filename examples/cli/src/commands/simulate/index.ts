import { type Command, Option } from 'commander';
import { parseNonNegativeInteger, parsePositiveInteger } from '../../shell/arguments';
import { addOutputOptions, setLazyAction } from '../../shell/command';

/** Adds `mi simulate` to the program. */
export function addSimulateCommand(program: Command): void {
  const command = program
    .command('simulate')
    .description('write a simulated example data set as EDF, MP4 and CSV files')
    .addOption(
      new Option('--only <part>', 'write one part; only distill needs ffmpeg').choices([
        'turning',
        'eeg',
        'distill',
      ]),
    )
    .option('--turns <count>', 'turns, over all drives', parsePositiveInteger, 374)
    .option(
      '--drives <count>',
      'drive logs that contain the turns (default: 12, or one per turn)',
      parsePositiveInteger,
    )
    .option('--clips <count>', 'tunnel clips of 4 s that subjects watch', parsePositiveInteger, 156)
    .option(
      '--test-clips <count>',
      'further clips without EEG, as the test set; 0 for none',
      parseNonNegativeInteger,
      400,
    )
    .option('--size <pixels>', 'the width and height of a video frame', parsePositiveInteger, 112)
    .option('--frame-rate <count>', 'video frames per second', parsePositiveInteger, 8)
    .option(
      '--subjects <count>',
      'subjects who watch the clips, with one EDF file each',
      parsePositiveInteger,
      4,
    )
    .option('--blocks <count>', 'presentations of each clip per subject', parsePositiveInteger, 2)
    .option('--seed <number>', 'the same seed gives the same data', parseNonNegativeInteger, 1);
  setLazyAction(addOutputOptions(command, 'out/simulated'), () => import('./simulate'));
}
