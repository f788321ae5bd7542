import { type Command, Option } from 'commander';
import {
  appendValue,
  parseKeyValuePairs,
  parseList,
  parseNonNegativeInteger,
  parseNumber,
  parseNumberList,
  parsePositiveInteger,
} from '../../shell/arguments';
import { addOutputOptions, setLazyAction } from '../../shell/command';
import { addComputeOptions, addDeviceOptions } from '../../shell/compute-options';
import { parseClassMap, parseFileClassRule, parsePattern } from './class-rules';

const FILE_DESCRIPTION = 'an EDF, BDF, GDF, BrainVision, EEGLAB, XDF or CSV file';
const DECODE_NOTES = `
TCN_CNN reads the FBCSP features, or else up to 288 of the kind with the most weight. If runs differ in their classes,
the first run of each kind is held out together, then the second, and so on. A copy of a run is rejected.`;
const DEFAULT_MODEL_DIRECTORY = 'out/eeg-decode';

/** Adds the options that files and live signals share. */
function addSignalOptions(command: Command): Command {
  const unit = new Option(
    '--unit <unit>',
    'the unit of the electrodes, where the input lacks or misstates it',
  );
  return command
    .option('--rename <pairs>', 'rename channels, as "EXG Channel 0=Fp1"', parseKeyValuePairs)
    .addOption(unit.choices(['V', 'mV', 'uV', 'nV']))
    .addOption(new Option('--decimal <mark>', 'the decimal mark, where it is ambiguous').choices(['.', ',']));
}

function addReadingOptions(command: Command): Command {
  return addSignalOptions(command.optionsGroup('Reading files:'))
    .option('--channels <names>', 'read only these channels', parseList)
    .option('--locs <file>', 'an EEGLAB .locs file of electrode positions')
    .option('--resample <hz>', 'change to this sample rate', parseNumber)
    .option('--sample-rate <hz>', 'the rate of a text file that states none', parseNumber)
    .option('--stream <name>', 'the stream to read from an XDF file')
    .option('--recover', 'read the whole records of a truncated file')
    .optionsGroup('Options:');
}

function addModelOptions(command: Command): Command {
  return command
    .option('-m, --model <directory>', 'the directory that decode wrote', DEFAULT_MODEL_DIRECTORY)
    .option(
      '--adapt <file>',
      'first align the model to this recording of the subject, without labels; may be repeated',
      appendValue,
    )
    .option('--online', 'keep aligning the model to the signal as it arrives');
}

/** Adds `mi eeg` and its subcommands. */
export function addEegCommand(program: Command): void {
  const eeg = program.command('eeg').description('inspect, clean and decode EEG recordings');

  const info = addReadingOptions(eeg.command('info'))
    .description("a recording's channels, events, line noise and bad channels")
    .argument('<file>', FILE_DESCRIPTION);
  setLazyAction(info, () => import('./info'));

  const clean = addReadingOptions(eeg.command('clean'))
    .description('filter, re-reference, and remove the artifacts that ICA finds')
    .argument('<file>', FILE_DESCRIPTION)
    .option(
      '--mains <hz>',
      'the frequency to notch, or 0 for none (default: found from the spectrum)',
      parseNumber,
    )
    .option('--low <hz>', 'the lower edge of the band (default: 1)', parseNumber)
    .option('--high <hz>', 'the upper edge of the band (default: 49)', parseNumber)
    .addOption(
      new Option(
        '--method <kind>',
        'the type of the zero-phase filters (default: fir, or iir for a short file)',
      ).choices(['fir', 'iir']),
    )
    .addOption(
      new Option('--reference <kind>', 'the new reference')
        .choices(['average', 'original'])
        .default('average'),
    )
    .addOption(
      new Option('--ica <method>', 'the ICA algorithm')
        .choices(['infomax', 'fastica', 'none'])
        .default('infomax'),
    )
    .option(
      '--remove <components>',
      'remove these, as 0,3, in place of the automatic choice',
      parseNumberList,
    )
    .option('--asr <cutoff>', 'also apply artifact subspace reconstruction; 20 is usual', parseNumber)
    .option('--keep-bad-channels', 'do not detect or interpolate bad channels')
    .addOption(
      new Option('--format <type>', 'the format of the cleaned file').choices(['edf', 'bdf']).default('edf'),
    )
    .option('--seed <number>', 'the same seed gives the same result', parseNonNegativeInteger, 1);
  setLazyAction(addOutputOptions(addComputeOptions(clean), 'out/eeg-clean'), () => import('./clean'));

  const decode = addReadingOptions(eeg.command('decode'))
    .description('fit a decoder and TCN_CNN, and score them on held-out subjects or runs')
    .addHelpText('after', DECODE_NOTES)
    .argument('<files...>', 'one run per file')
    .option(
      '--classes <events>',
      'the events to classify, as left,right or T1=left,T2=right (default: all)',
      parseClassMap,
    )
    .option(
      '--file-classes <rule>',
      'the same for files whose names contain a substring, as R04,R08:T1=left,T2=right; may be repeated',
      parseFileClassRule,
    )
    .option(
      '--subjects <pattern>',
      "a regular expression that finds the subject in each path (default: BIDS's sub-01, or PhysioNet's S001)",
      parsePattern,
    )
    .option(
      '--features <kinds>',
      'any of tangent-space, fbcsp and amplitude (default: all, weighted by cross-validation)',
      parseList,
    )
    .addOption(
      new Option('--artifacts <method>', 'artifact removal').choices(['none', 'ica', 'asr']).default('none'),
    )
    .option('--low <hz>', 'the edge of the causal high-pass, or 0 for none (default: 0.5)', parseNumber)
    .option('--keep-bad-channels', 'do not detect or interpolate bad channels')
    .option('--start <seconds>', "a trial's start after its event", parseNumber, 1)
    .option('--end <seconds>', "a trial's end after its event", parseNumber, 4)
    .addOption(
      new Option('--reference <kind>', 'the new reference (default: average from 8 channels on)').choices([
        'average',
        'original',
      ]),
    )
    .option('--reject <microvolts>', 'drop trials with a peak-to-peak amplitude above this', parseNumber)
    .option(
      '--folds <count>',
      'held-out folds (default: one per subject or run, and at most 5)',
      parsePositiveInteger,
    )
    .addOption(
      new Option('--preset <name>', "paper is the paper's FBCSP alone, without shrinkage").choices([
        'default',
        'paper',
      ]),
    )
    .option('--epochs <count>', 'passes of TCN_CNN over its training trials', parsePositiveInteger, 20)
    .option('--no-network', 'fit only LDA')
    .option('--shuffle', 'shuffle the labels within each run, to measure chance')
    .option('--seed <number>', 'the same seed gives the same result', parseNonNegativeInteger, 1);
  setLazyAction(
    addOutputOptions(addDeviceOptions(decode), DEFAULT_MODEL_DIRECTORY),
    () => import('./decode'),
  );

  const predict = addModelOptions(addReadingOptions(eeg.command('predict')))
    .description('classify the trials of a new recording with a model from decode')
    .argument('<file>', FILE_DESCRIPTION)
    .option(
      '--events <labels>',
      'the events that start a trial (default: those that the model was fitted to)',
      parseList,
    )
    .option('--network', 'use TCN_CNN in place of LDA');
  setLazyAction(addDeviceOptions(predict), () => import('./predict'));

  const live = addModelOptions(eeg.command('live'))
    .description('decode standard input or Lab Streaming Layer, and print a JSON line per decision')
    .option('--lsl [name]', 'read this LSL stream, or the only EEG stream, in place of standard input')
    .option('--step <seconds>', 'the interval between decisions', parseNumber, 0.25)
    .option('--duration <seconds>', 'stop after this duration of signal (default: at its end)', parseNumber)
    .option(
      '--timeout <seconds>',
      'the timeout for the first connection to the LSL stream (default: 10)',
      parseNumber,
    );
  setLazyAction(addComputeOptions(addSignalOptions(live)), () => import('./live'));
}
