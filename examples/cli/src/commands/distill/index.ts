import { type Command, Option } from 'commander';
import {
  parseList,
  parseNonNegativeInteger,
  parseNumber,
  parseNumberList,
  parsePositiveInteger,
} from '../../shell/arguments';
import { addOutputOptions, setLazyAction } from '../../shell/command';
import { addDeviceOptions } from '../../shell/compute-options';

const MODEL_DESCRIPTION = 'a student.safetensors from train or study';
const LOSS_NAMES =
  'features, signal, relational, contrastive, hinton, decoupled, paper, or a sum such as features+hinton';

function addStoreOption(command: Command): Command {
  return command.option('--store <directory>', 'keeps decoded clips and finished runs', 'out/store');
}

function addQueueNameOption(command: Command): Command {
  return command.option('--queue-name <name>', 'separates unrelated studies and workers on one Redis');
}

/** Defines a subcommand that trains on a manifest. */
function addTrainingCommand(distill: Command, name: string, description: string): Command {
  const createBudgetOption = (flags: string, helpText: string, conflictingOption: string) =>
    new Option(flags, helpText).argParser(parsePositiveInteger).conflicts(conflictingOption);
  const command = distill
    .command(name)
    .description(description)
    .argument('<manifest>', 'a JSON file that lists clips and teacher data; `mi simulate` writes an example')
    .option('--preset <name>', 'default (full size, pretrained), reduced (minutes on a laptop) or paper')
    .option('--settings <file>', 'a JSON file with any option of @mi/study; flags override it')
    .option('--frames <count>', 'frames per clip that the student reads', parsePositiveInteger)
    .option('--size <pixels>', 'the width and height of those frames', parsePositiveInteger)
    .option(
      '--width <channels>',
      "channels of the student's first stage; 64 is full width",
      parsePositiveInteger,
    )
    .addOption(createBudgetOption('--steps <count>', "the student's optimizer steps", 'epochs'))
    .addOption(createBudgetOption('--epochs <count>', "the student's epochs, in place of --steps", 'steps'))
    .option('--teacher-epochs <count>', "the teacher's epochs", parsePositiveInteger)
    .option(
      '--pretrained <name>',
      "a ResNet on Hugging Face, or a safetensors file, for the student's backbone",
    )
    .option('--no-pretrained', 'train the student from scratch')
    .addOption(new Option('--weights <file>', 'the same as --pretrained with a file').conflicts('pretrained'))
    .option('--folds <count>', 'cross-validation folds (default: 5)', parsePositiveInteger)
    .option('--seed <number>', 'determines the split and all training (default: 1)', parseNonNegativeInteger)
    .option('--dry-run', 'print the plan and its estimated time, without decoding or training')
    .option('--queue <url>', 'send the runs to workers through this Redis, such as redis://host:6379');
  return addOutputOptions(
    addDeviceOptions(addStoreOption(addQueueNameOption(command))),
    `out/distill-${name}`,
  );
}

function addDistillationOptions(command: Command): Command {
  return command
    .option('--student <name>', 'the video network (default: LRCN_Pooled)')
    .option('--teacher <name>', 'the teacher network (default: TemporalCNN for a signal, TCN_CNN for EEG)')
    .option('--loss <name>', `${LOSS_NAMES} (default: features+signal for a signal, features for EEG)`)
    .option(
      '--consensus <method>',
      'how subjects are combined: logits (default), probabilities, median or reliability',
    )
    .option('--refit', 'train the saved students again on all training clips (the default)')
    .option('--no-refit', 'save the students of a fold');
}

/** Defines `mi distill` and its subcommands. */
export function addDistillCommand(program: Command): void {
  const distill = program
    .command('distill')
    .description('train a camera-only model with a teacher that reads EEG or another signal');

  const train = addTrainingCommand(
    distill,
    'train',
    'train a distilled student and a baseline, and test both',
  );
  addDistillationOptions(train)
    .option('--temperature <T>', 'softens the soft labels; implies --loss hinton (default: 2)', parseNumber)
    .option('--imitation <lambda>', 'the weight of the soft labels, 0 to 1 (default: 0.5)', parseNumber)
    .option('--controls', 'also train on smoothed labels and on shuffled targets')
    .option('--validation', 'select and calibrate the saved student on a fold (the default)')
    .option('--no-validation', 'train only the refits: half the time, but no selection and no calibration');
  setLazyAction(train, () => import('./train'));

  const study = addTrainingCommand(
    distill,
    'study',
    'select a method by cross-validation, and test whether the teacher helped',
  );
  addDistillationOptions(study)
    .option(
      '--losses <list>',
      'the losses to select from (default: the default --loss, and hinton)',
      parseList,
    )
    .option('--temperatures <list>', 'the values of T for soft labels, such as 1,2,5', parseNumberList)
    .option('--imitations <list>', 'the values of lambda for soft labels, such as 0.5,1', parseNumberList)
    .option('--halving', 'drop the worse half of the settings after each fold')
    .option('--controls', 'also train on smoothed labels and on shuffled targets (the default)')
    .option('--no-controls', 'omit the controls');
  setLazyAction(study, () => import('./study'));

  const compare = addTrainingCommand(
    distill,
    'compare',
    'cross-validate video and teacher networks on labels only',
  );
  compare.option(
    '--models <list>',
    "names such as LRCN_18,R3D,TCN_CNN,EEGNet (default: the paper's 18)",
    parseList,
  );
  setLazyAction(compare, () => import('./compare'));

  const predict = distill
    .command('predict')
    .description('predict intentions over time from a video')
    .argument('<model>', MODEL_DESCRIPTION)
    .argument('<video>', 'any video that ffmpeg reads')
    .option('--start <seconds>', 'the start time in the video', parseNumber)
    .option('--duration <seconds>', 'the duration to read (default: to the end)', parseNumber);
  setLazyAction(
    addOutputOptions(addDeviceOptions(predict), 'out/distill-predict'),
    () => import('./predict'),
  );

  const exportCommand = distill
    .command('export')
    .description('write a student as ONNX, including its standardization and calibration')
    .argument('<model>', MODEL_DESCRIPTION);
  setLazyAction(
    addOutputOptions(addDeviceOptions(exportCommand), 'out/distill-export'),
    () => import('./export'),
  );

  const worker = distill
    .command('worker')
    .description('train the runs that studies send to a queue, until stopped')
    .requiredOption('--queue <url>', 'the Redis that the study uses, such as redis://host:6379')
    .option(
      '--lock-seconds <seconds>',
      'the timeout after which the run of an unresponsive worker is requeued (default: 30)',
      parseNumber,
    );
  setLazyAction(addDeviceOptions(addStoreOption(addQueueNameOption(worker))), () => import('./worker'));

  const prune = distill
    .command('prune')
    .description('delete the least recently used entries of a store')
    .option('--max-age-days <days>', 'delete entries unused for this long (default: 30)', parseNumber)
    .option('--max-size <GB>', 'delete further entries until the store is at most this large', parseNumber);
  setLazyAction(addStoreOption(prune), () => import('./prune'));
}
