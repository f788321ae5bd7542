import { type CompareReport, compareModels, planComparison } from '@mi/study';
import { renderReport } from '../../report';
import type { CommandResult } from '../../shell/command';
import type { Output } from '../../shell/output';
import type { StudyFlags } from './options';
import { createComparisonSections, formatComparison } from './report/compare';
import { describeData, PAPER_CITATION } from './report/text';
import { runStudyCommand } from './session';

const FILE_NAMES = ['results.json', 'report.html'] as const;

async function writeComparison(
  report: CompareReport,
  output: Output<(typeof FILE_NAMES)[number]>,
): Promise<CommandResult> {
  const summary = describeData(report.data);
  const page = {
    title: 'Networks compared',
    summary: `${summary} ${PAPER_CITATION}`,
    simulated: report.data.simulated,
    sections: createComparisonSections(report),
  };
  const files = {
    results: await output.write('results.json', JSON.stringify(report)),
    report: await output.write('report.html', renderReport(page)),
  };
  return {
    json: { ...report, files },
    lines: [summary, ...formatComparison(report), '', `Report: ${files.report}`],
  };
}

/** Runs `mi distill compare`. */
export function runCommand(manifestPath: string, flags: StudyFlags): Promise<CommandResult> {
  return runStudyCommand(manifestPath, flags, {
    fileNames: FILE_NAMES,
    plan: planComparison,
    execute: compareModels,
    writeResult: writeComparison,
  });
}
