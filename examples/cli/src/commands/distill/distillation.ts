// The output files of train and study.
import { formatCsv } from '@mi/io';
import type { StudyReport, StudyResult } from '@mi/study';
import { renderReport } from '../../report';
import type { CommandResult } from '../../shell/command';
import type { Output } from '../../shell/output';
import { createStudySections } from './report/study';
import { describeData, formatStudy, PAPER_CITATION } from './report/text';

export const STUDY_FILE_NAMES = [
  'student.safetensors',
  'distilled.safetensors',
  'baseline.safetensors',
  'results.json',
  'agreement.csv',
  'report.html',
] as const;

function formatAgreementCsv({ data, teacher }: StudyReport): string {
  return formatCsv(
    ['id', 'label', 'majority', 'agreement', 'disputed', ...data.classes.map((name) => `votes for ${name}`)],
    teacher.agreement.map(({ id, label, majority, agreement, disputed, votes }) => [
      id,
      label,
      majority,
      agreement,
      disputed,
      ...votes,
    ]),
  );
}

/** Writes the models and the reports of a study. */
export async function writeStudyResult(
  { report, models }: StudyResult,
  output: Output<(typeof STUDY_FILE_NAMES)[number]>,
): Promise<CommandResult> {
  const page = {
    title: 'Did the teacher help?',
    summary: `${describeData(report.data)} ${PAPER_CITATION}`,
    simulated: report.data.simulated,
    sections: createStudySections(report),
  };
  const files = {
    model: await output.write('student.safetensors', models.student),
    distilled: await output.write('distilled.safetensors', models.distilled),
    baseline: await output.write('baseline.safetensors', models.baseline),
    results: await output.write('results.json', JSON.stringify(report)),
    agreement: await output.write('agreement.csv', formatAgreementCsv(report)),
    report: await output.write('report.html', renderReport(page)),
  };
  return {
    json: { ...report, files },
    lines: [...formatStudy(report), '', `Model:  ${files.model}`, `Report: ${files.report}`],
  };
}
