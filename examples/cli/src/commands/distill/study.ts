import { planStudy, runStudy } from '@mi/study';
import type { CommandResult } from '../../shell/command';
import { STUDY_FILE_NAMES, writeStudyResult } from './distillation';
import type { StudyFlags } from './options';
import { runStudyCommand } from './session';

/** Runs `mi distill study`. */
export function runCommand(manifestPath: string, flags: StudyFlags): Promise<CommandResult> {
  return runStudyCommand(manifestPath, flags, {
    fileNames: STUDY_FILE_NAMES,
    plan: planStudy,
    execute: runStudy,
    writeResult: writeStudyResult,
  });
}
