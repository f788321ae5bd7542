// For `npm install git+...`, npm runs this in a clone and packs the result. npm does not support pnpm's workspace.
import { execSync } from 'node:child_process';
import { config } from '../package.json';

if (!process.env.npm_execpath?.includes('pnpm')) {
  const runPnpm = (command: string) =>
    execSync(`npx -y ${config.packageManager} ${command}`, { stdio: 'inherit' });
  runPnpm('install --frozen-lockfile --ignore-scripts --config.confirmModulesPurge=false');
  runPnpm('mi --version');
}
