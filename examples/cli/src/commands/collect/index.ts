import type { Command } from 'commander';
import { parseNonNegativeInteger, parseNumber, parsePositiveInteger } from '../../shell/arguments';
import { setLazyAction } from '../../shell/command';

/** Adds `mi collect` to the program. */
export function addCollectCommand(program: Command): void {
  const collect = program
    .command('collect')
    .description('cut clips from a video, and record the EEG of subjects who watch them');

  const cut = collect
    .command('cut')
    .description(
      'cut the seconds before each maneuver from a video; another video adds to the same directory',
    )
    .argument('<video>', 'a long video')
    .argument('<maneuvers>', 'a table with the columns start, label and, optionally, end')
    .option('-o, --out <directory>', 'the stimulus directory', 'out/stimuli')
    .option('--duration <seconds>', 'the length of a clip', parseNumber, 4)
    .option(
      '--normal <count>',
      'additional clips of normal driving, from between the maneuvers',
      parseNonNegativeInteger,
      0,
    )
    .option('--seed <number>', 'selects the clips of normal driving', parseNonNegativeInteger, 1);
  setLazyAction(cut, () => import('./cut'));

  const play = collect
    .command('play', { isDefault: true })
    .description(
      "play the clips in a browser and record one subject's EEG; the same command resumes a session",
    )
    .argument('<directory>', 'the stimulus directory that cut wrote')
    .requiredOption('--subject <name>', 'identifies the session, and selects the order of the clips')
    .option('--stream <name>', 'the LSL stream to record (default: the only one of type EEG)')
    .option('--unit <unit>', 'the unit of channels that state none (default: uV)')
    .option('--no-record', 'only play the clips and send LSL markers, for another recorder')
    .option('--blocks <count>', 'presentations of each clip (default: 2)', parsePositiveInteger)
    .option('--gray-seconds <seconds>', 'the gray screen before each clip (default: 2)', parseNumber)
    .option(
      '--cue-seconds <seconds>',
      "how long a clip's label is shown over its start (default: 0.5)",
      parseNumber,
    )
    .option('--pause-every <count>', 'trials between rests (default: 10)', parsePositiveInteger)
    .option(
      '--display-latency <seconds>',
      "the monitor's delay, as measured with a photodiode (default: 0)",
      parseNumber,
    )
    .option('--seed <number>', 'selects the order, with --subject (default: 1)', parseNonNegativeInteger)
    .option(
      '--port <number>',
      'the loopback port of the page; 0 selects a free one',
      parseNonNegativeInteger,
      7421,
    );
  setLazyAction(play, () => import('./play'));
}
