// Dispatches on the kind of emissions, so that the recursions see only a table of log-likelihoods.
import { computeLogDensities, getDensityScratchBytes } from '../../gmm/assembly/density';
import { loadF64, storeF64, toF64Bytes } from '../../gmm/assembly/memory';
import { getResponsibilitiesBytes, Mixtures } from '../../gmm/assembly/mixtures';
import { accumulateMoments, getMomentsScratchBytes } from '../../gmm/assembly/moments';
import { accumulateSymbolCounts, computeCategoricalTable } from './categorical';
import { EmissionKind, Model } from './model';
import { accumulatePoissonSums, computePoissonTable } from './poisson';

/** Returns the scratch size that computing emissions requires. */
export function getEmissionScratchBytes(model: Model): usize {
  if (model.emissionKind !== EmissionKind.Gaussian) return 0;
  const mixtures = changetype<Mixtures>(model.emissions);
  return max(getDensityScratchBytes(mixtures), getMomentsScratchBytes(mixtures));
}

/** Returns the size of what `computeEmissionTable` keeps for `accumulateEmissionSums`. */
export function getEmissionCacheBytes(model: Model, frameCount: i32): usize {
  if (model.emissionKind !== EmissionKind.Gaussian) return 0;
  return getResponsibilitiesBytes(changetype<Mixtures>(model.emissions), frameCount);
}

/**
 * Writes ln P(frame | state) to `table`, [frameCount, stateCount], with -Infinity for the states that a frame's label
 * excludes. `cache` is 0 unless `accumulateEmissionSums` follows.
 */
export function computeEmissionTable(
  model: Model,
  frames: usize,
  frameCount: i32,
  table: usize,
  cache: usize,
  scratch: usize,
): void {
  const frameStride = model.frameStride;
  if (model.emissionKind === EmissionKind.Gaussian)
    computeLogDensities(
      changetype<Mixtures>(model.emissions),
      frames,
      frameStride,
      frameCount,
      table,
      cache,
      scratch,
    );
  else if (model.emissionKind === EmissionKind.Categorical)
    computeCategoricalTable(model, frames, frameCount, table);
  else computePoissonTable(model, frames, frameCount, table);

  const stateCount = model.chain.stateCount;
  for (let frame = 0; model.hasLabels && frame < frameCount; frame++) {
    const label = loadF64(frames + frameStride * frame, model.featureCount + model.transitionInputCount);
    if (F64.isNaN(label)) continue;
    const row = table + toF64Bytes(stateCount) * frame;
    for (let state = 0; state < stateCount; state++)
      if (state !== (label as i32)) storeF64(row, state, -Infinity);
  }
}

/** Adds the sufficient statistics of frames with the state `posteriors`, [frameCount, stateCount], to `sums`. */
export function accumulateEmissionSums(
  model: Model,
  frames: usize,
  frameCount: i32,
  posteriors: usize,
  cache: usize,
  sums: usize,
  scratch: usize,
): void {
  if (model.emissionKind === EmissionKind.Gaussian)
    accumulateMoments(
      changetype<Mixtures>(model.emissions),
      frames,
      model.frameStride,
      frameCount,
      cache,
      posteriors,
      sums,
      scratch,
    );
  else if (model.emissionKind === EmissionKind.Categorical)
    accumulateSymbolCounts(model, frames, frameCount, posteriors, sums);
  else accumulatePoissonSums(model, frames, frameCount, posteriors, sums);
}
