// `pnpm mi` and `pnpm demo`: bundles the command from source, then runs it in the user's working directory.
import { spawnSync } from 'node:child_process';
import { bundleCli } from './bundle-cli';

const { status } = spawnSync(process.execPath, [await bundleCli(), ...process.argv.slice(2)], {
  cwd: process.env.INIT_CWD,
  stdio: 'inherit',
});
process.exitCode = status ?? 1;
