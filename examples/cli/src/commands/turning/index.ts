import { type Command, Option } from 'commander';
import { parseList, parseNonNegativeInteger, parseNumber, parseNumberList } from '../../shell/arguments';
import { addOutputOptions, setLazyAction } from '../../shell/command';
import {
  addFitOptions,
  addLogOptions,
  addPredictOptions,
  addSavedModelOption,
  LOGS_DESCRIPTION,
} from '../drive/flags';

const DEFAULT_DIRECTORY = 'out/turning';

function addRuleOptions(command: Command): Command {
  return command
    .optionsGroup('Labeling by rule:')
    .option('--sharp-at <severity>', 'the peak that makes a turn sharp (default: 3 m/s^2)', parseNumber)
    .option('--edge <level>', 'the threshold at the start and end of a turn (default: 3 deg/s)', parseNumber)
    .option('--min-peak <level>', 'the minimum peak of a turn (default: 10 deg/s)', parseNumber)
    .option('--min-heading <degrees>', 'the minimum change of heading (default: 30)', parseNumber)
    .option('--steering-ratio <ratio>', 'to estimate yaw rate from steering (default: 15)', parseNumber)
    .option('--wheelbase <meters>', 'to estimate yaw rate from steering (default: 2.7)', parseNumber)
    .optionsGroup('Options:');
}

function addTurningFitOptions(command: Command): Command {
  return addRuleOptions(addFitOptions(command, 'turns', '0.8'))
    .option('--signals <names>', 'the signals to use (default: those that most logs have)', parseList)
    .addOption(
      new Option('--preset <name>', "paper is the paper's method as printed").choices(['default', 'paper']),
    )
    .option('--times <seconds>', 'when to score after each onset, as 0.6,2', parseNumberList);
}

/** Adds `mi turning` to the program. */
export function addTurningCommand(program: Command): void {
  const turning = program.command('turning').description('recognize turns, live, from vehicle signals');

  const label = turning
    .command('label')
    .description('find the turns of unlabeled logs, and label them by rule');
  setLazyAction(
    addOutputOptions(
      addRuleOptions(addLogOptions(label.argument('<logs...>', LOGS_DESCRIPTION))),
      DEFAULT_DIRECTORY,
    ),
    () => import('./label'),
  );

  const train = addTurningFitOptions(turning.command('train'))
    .description('fit a recognizer, and score it with whole drives held out')
    .option('--no-evaluate', 'only fit');
  setLazyAction(addOutputOptions(train, DEFAULT_DIRECTORY), () => import('./train'));

  const evaluate = addSavedModelOption(addTurningFitOptions(turning.command('evaluate')), [
    'preset',
  ]).description('compare the recognizer with its layers and baselines, with whole drives held out');
  setLazyAction(addOutputOptions(evaluate, DEFAULT_DIRECTORY), () => import('./evaluate'));

  setLazyAction(
    addOutputOptions(addPredictOptions(turning.command('predict'), DEFAULT_DIRECTORY), DEFAULT_DIRECTORY),
    () => import('./predict'),
  );

  const paper = turning
    .command('paper')
    .description("the paper's Tables 4 to 7 and Figures 17 to 22, on its protocol, simulated")
    .option('--seed <number>', 'the same seed gives the same result', parseNonNegativeInteger, 1);
  setLazyAction(addOutputOptions(paper, DEFAULT_DIRECTORY), () => import('./paper'));
}
