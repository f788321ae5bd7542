import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

export const repositoryRoot = join(import.meta.dirname, '../..');
export const packageNames = readdirSync(join(repositoryRoot, 'packages'));

/** Returns the path of one of the workspace's development tools. */
export const getToolPath = (name: string) => join(repositoryRoot, 'node_modules/.bin', name);

// The variables that pnpm sets for scripts would let a child find the workspace's modules and settings.
const PNPM_VARIABLE_PATTERN = /^(npm_|pnpm_|NODE_PATH$|INIT_CWD$)/;
const userEnvironment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !PNPM_VARIABLE_PATTERN.test(name)),
);

/** Runs a program in a user's environment, and returns its output or throws with it. */
export async function runProgram(cwd: string, program: string, args: string[], env = {}): Promise<string> {
  try {
    const options = { cwd, env: { ...userEnvironment, ...env }, maxBuffer: 2 ** 28 };
    return (await promisify(execFile)(program, args, options)).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}
