// Usage: pnpm bench [name prefix...], as in `pnpm bench hmm eeg/fir`.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { type Benchmark, peerEnvironmentPath, type Row } from './harness';

function installPeers(): void {
  console.error(`Installing the Python peers into ${peerEnvironmentPath} with micromamba`);
  const specificationPath = join(import.meta.dirname, 'environment.yml');
  execFileSync(
    'micromamba',
    ['create', '--yes', '--prefix', peerEnvironmentPath, '--file', specificationPath],
    {
      stdio: ['ignore', process.stderr, process.stderr],
    },
  );
}

function formatTime(milliseconds: number): string {
  const [value, unit] =
    milliseconds >= 1000
      ? [milliseconds / 1000, 's']
      : milliseconds >= 1
        ? [milliseconds, 'ms']
        : [milliseconds * 1000, 'µs'];
  return `${Number(value.toPrecision(3))} ${unit}`;
}

function formatRow({ work, milliseconds, peer, target, note }: Row): string {
  const ratio = peer && peer.milliseconds / milliseconds;
  const cells = [
    work,
    formatTime(milliseconds),
    peer && `${peer.name}: ${formatTime(peer.milliseconds)}`,
    ratio && `${Number(ratio.toPrecision(3))}x`,
    target && ratio && `${target}x${ratio < target ? ', missed' : ''}`,
    note,
  ];
  return `| ${cells.map((cell) => cell ?? '').join(' | ')} |`;
}

const prefixes = process.argv.slice(2);
const isSelected = (name: string) =>
  prefixes.length === 0 || prefixes.some((prefix) => name.startsWith(prefix));
const suites = readdirSync(join(import.meta.dirname, 'suites'))
  .filter((file) => file.endsWith('.ts'))
  .map((file) => file.slice(0, -'.ts'.length))
  .filter((suite) => isSelected(suite) || prefixes.some((prefix) => prefix.startsWith(`${suite}/`)));
if (suites.length === 0) throw new Error(`no suite in bench/suites matches ${prefixes.join(', ')}`);
if (!existsSync(peerEnvironmentPath)) installPeers();

console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.versions.node}\n`);
console.log('| Work | Ours | Peer | Peer / ours | Target | Note |\n|---|---|---|---|---|---|');
for (const suite of suites) {
  const { benchmarks }: { benchmarks: Benchmark[] } = await import(`./suites/${suite}.ts`);
  for (const benchmark of benchmarks.filter(({ name }) => isSelected(name))) {
    for await (const row of benchmark.run()) console.log(formatRow(row));
  }
}
