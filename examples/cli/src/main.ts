import { Command, CommanderError } from 'commander';
import { version } from '../package.json';
import { reportFailure } from './shell/failure';

/** Only the command that is named on the command line is loaded and defined. */
const COMMANDS = {
  demo: {
    summary: 'train and evaluate both recognizers on simulated data',
    loadDefinition: async () => (await import('./commands/demo')).addDemoCommand,
  },
  maneuver: {
    summary: 'recognize and anticipate any maneuver from any signals',
    loadDefinition: async () => (await import('./commands/maneuver')).addManeuverCommand,
  },
  turning: {
    summary: 'recognize turns, live, from vehicle signals',
    loadDefinition: async () => (await import('./commands/turning')).addTurningCommand,
  },
  eeg: {
    summary: 'inspect, clean and decode EEG recordings',
    loadDefinition: async () => (await import('./commands/eeg')).addEegCommand,
  },
  collect: {
    summary: 'record EEG while a subject watches video clips',
    loadDefinition: async () => (await import('./commands/collect')).addCollectCommand,
  },
  distill: {
    summary: 'train a camera-only model with an EEG or signal teacher',
    loadDefinition: async () => (await import('./commands/distill')).addDistillCommand,
  },
  simulate: {
    summary: 'write simulated driving logs, EEG and video',
    loadDefinition: async () => (await import('./commands/simulate')).addSimulateCommand,
  },
};

const program = new Command('mi')
  .description("Recognize a driver's intention from vehicle signals, EEG and video.")
  .version(version)
  .exitOverride()
  .configureOutput({ outputError: () => {} });
const requestedName = process.argv.slice(2).find((argument) => Object.hasOwn(COMMANDS, argument));
for (const [name, { summary, loadDefinition }] of Object.entries(COMMANDS)) {
  if (name === requestedName) (await loadDefinition())(program);
  else program.command(name).summary(summary);
}

let activeCommand = program;
program.hook('preAction', (_program, actionCommand) => {
  activeCommand = actionCommand;
});

// A reader that closes the pipe early, such as `head`, is not a failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit(0);
});

try {
  await program.parseAsync();
} catch (error) {
  const isHelpOrVersion = error instanceof CommanderError && /^commander\.(help|version)/.test(error.code);
  if (isHelpOrVersion) process.exitCode = error.exitCode;
  else reportFailure(error, activeCommand.options, process.argv.includes('--json'));
}
