import type { Command } from 'commander';
import { applyComputeFlags } from './compute-options';
import { replaceControlCharacters } from './text';

/** A command's result, as JSON and as text. */
export interface CommandResult {
  json: unknown;
  lines: string[];
}

/** A subcommand's module. `runCommand` takes the positional arguments, then the options, and resolves to undefined if it prints its own output. */
interface CommandModule {
  runCommand(...args: never[]): Promise<CommandResult | undefined>;
}

/** Adds `--json` and an action whose module is imported only when it runs, so that `--help` is fast. */
export function setLazyAction(command: Command, loadModule: () => Promise<CommandModule>): Command {
  return command.option('--json', 'print the result as JSON').action(async () => {
    const options = command.opts();
    const { runCommand } = await loadModule();
    // After the imports, because changing a V8 flag invalidates the compiled code that they would use.
    if (command.options.some(({ long }) => long === '--vector-bits')) await applyComputeFlags(options);
    const result = await runCommand(...([...command.processedArgs, options] as never[]));
    if (result)
      console.log(
        options.json ? JSON.stringify(result.json) : result.lines.map(replaceControlCharacters).join('\n'),
      );
  });
}

export interface OutputOptions {
  out: string;
  force?: boolean;
}

/** Adds the `--out` and `--force` options that `openOutput` reads. */
export function addOutputOptions(command: Command, defaultDirectory?: string): Command {
  return command
    .option('-o, --out <directory>', 'where to write the results', defaultDirectory)
    .option('--force', 'replace earlier results in that directory');
}
