// Runs pylsl at the other end of an LSL connection, with discovery and data confined to loopback.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { pythonPath } from '../environment';

/** Whether pylsl and liblsl are installed. */
export const hasLsl = Boolean(pythonPath);

/**
 * Writes a configuration for a private LSL session on loopback, and returns the environment variables that select it.
 * liblsl reads them once per process.
 */
export function createLslEnvironment(directory: string): Record<string, string> {
  const configurationPath = join(directory, 'lsl_api.cfg');
  const sections = [
    '[ports]\nIPv6 = disable',
    '[multicast]\nResolveScope = machine\nListenAddress = 127.0.0.1\nMachineAddresses = {127.0.0.1}\nInterfaces = {127.0.0.1}',
    `[lab]\nKnownPeers = {127.0.0.1}\nSessionID = ${randomUUID()}`,
    '[log]\nlevel = -3',
  ];
  writeFileSync(configurationPath, `${sections.join('\n')}\n`);
  const libraryPath = join(process.env.MI_PEERS ?? '', 'lib/liblsl.so');
  return { LSLAPICFG: configurationPath, MI_LSL_LIBRARY: libraryPath, PYLSL_LIB: libraryPath };
}

/** Starts a role of peer.py, which is killed when the test ends. `messages` collects its JSON lines. */
export function startLslPeer(
  role: 'amplifier' | 'markers',
  configuration: object,
  environment: Record<string, string>,
) {
  const child = spawn(
    pythonPath,
    [join(import.meta.dirname, 'peer.py'), role, JSON.stringify(configuration)],
    {
      env: { ...process.env, ...environment },
      stdio: ['ignore', 'pipe', 'inherit'],
    },
  );
  const messages: any[] = [];
  createInterface(child.stdout).on('line', (line) => messages.push(JSON.parse(line)));
  const kill = () => void child.kill('SIGKILL');
  onTestFinished(kill);
  return { messages, kill };
}
