import type { Command } from 'commander';
import { parseList, parseNumber } from '../../shell/arguments';
import { addOutputOptions, setLazyAction } from '../../shell/command';
import { addFitOptions, addPredictOptions, addSavedModelOption } from '../drive/flags';

const DEFAULT_DIRECTORY = 'out/maneuver';

function addManeuverFitOptions(command: Command): Command {
  return addFitOptions(command, 'maneuvers', 'the best F1 on held-out drives')
    .option('--signals <names>', 'the columns or CAN signals to use (default: all that vary)', parseList)
    .option(
      '--horizon-seconds <seconds>',
      'how long before its start to predict a maneuver (default: 0)',
      parseNumber,
    )
    .option(
      '--frame-rate <hz>',
      'the rate at which the model runs (default: 10, or that of slower logs)',
      parseNumber,
    );
}

/** Adds `mi maneuver` to the program. */
export function addManeuverCommand(program: Command): void {
  const maneuver = program
    .command('maneuver')
    .description('recognize and anticipate any maneuver from any signals');

  const train = addManeuverFitOptions(maneuver.command('train'))
    .description('fit a recognizer, and score it with whole drives or drivers held out')
    .option('--no-evaluate', 'only fit');
  setLazyAction(addOutputOptions(train, DEFAULT_DIRECTORY), () => import('./train'));

  const evaluate = addSavedModelOption(addManeuverFitOptions(maneuver.command('evaluate')), [
    'horizonSeconds',
    'frameRate',
  ]).description('score the recognizer and each of its layers, with whole drives or drivers held out');
  setLazyAction(addOutputOptions(evaluate, DEFAULT_DIRECTORY), () => import('./evaluate'));

  setLazyAction(
    addOutputOptions(addPredictOptions(maneuver.command('predict'), DEFAULT_DIRECTORY), DEFAULT_DIRECTORY),
    () => import('./predict'),
  );
}
