import { planTraining, trainStudent } from '@mi/study';
import type { CommandResult } from '../../shell/command';
import { STUDY_FILE_NAMES, writeStudyResult } from './distillation';
import type { StudyFlags } from './options';
import { runStudyCommand } from './session';

/** Runs `mi distill train`. */
export function runCommand(manifestPath: string, flags: StudyFlags): Promise<CommandResult> {
  return runStudyCommand(manifestPath, flags, {
    fileNames: STUDY_FILE_NAMES,
    plan: planTraining,
    execute: trainStudent,
    writeResult: writeStudyResult,
  });
}
