import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { renderReport } from '../../report';
import type { CommandResult } from '../../shell/command';
import type { DeviceFlags } from '../../shell/compute-options';
import { openOutput } from '../../shell/output';
import { withProgress } from '../../shell/progress';
import { runDistillationDemo } from '../distill/demo';
import { PAPER_CITATION } from '../distill/report/text';
import { runTurningDemo } from '../turning/demo';

interface DemoFlags extends DeviceFlags {
  out?: string;
  force?: boolean;
  seed: number;
}

// A repeated run without options must neither fail nor replace earlier results.
function findUnusedDirectory(force?: boolean): string {
  let directory = join('out', 'demo');
  for (let suffix = 2; !force && existsSync(directory); suffix++) directory = join('out', `demo-${suffix}`);
  return directory;
}

/** Runs `mi demo`. */
export async function runCommand({
  force,
  out = findUnusedDirectory(force),
  seed,
  device,
  precision,
  blas,
  threads,
}: DemoFlags): Promise<CommandResult> {
  const output = openOutput({ out, force }, ['turning.json', 'student.safetensors', 'report.html']);
  const turning = await withProgress('Turning', () => runTurningDemo({ seed }));
  const distillation = await withProgress('Distillation', (reportProgress) =>
    runDistillationDemo({ seed, reportProgress, device, precision, blas, threads }),
  );
  const page = renderReport({
    title: 'Both recognizers, on simulated data',
    summary: `The turning recognizer reads vehicle signals. The video student learns from a teacher that reads EEG. ${PAPER_CITATION}`,
    simulated: true,
    sections: [
      ...turning.sections,
      ...distillation.sections.map((section) => ({
        ...section,
        title: `Distillation: ${section.title.replace(/^[A-Z](?=[a-z ])/, (letter) => letter.toLowerCase())}`,
      })),
    ],
  });
  const models = {
    turning: await output.write('turning.json', JSON.stringify(turning.model)),
    student: await output.write('student.safetensors', distillation.model),
  };
  const report = await output.write('report.html', page);
  return {
    json: { simulated: true, turning: turning.json, distillation: distillation.json, models, report },
    lines: [
      ...turning.lines,
      '',
      ...distillation.lines,
      '',
      `Models: ${models.turning}, ${models.student}`,
      `Report: ${report}`,
    ],
  };
}
