import { clamp, countElements, sum } from '@mi/core';
import { createMissingEntryError } from '../store/blobs';
import type { Store } from '../store/store';
import { type Estimate, estimateTime, type Workload } from './estimate';
import { getNumericalTier } from './numerical-tier';
import { type QueueContext, type RunJob, type RunQueue, runJobsLocally, type StudyProgress } from './queue';
import { findResult, type RunResult } from './result';
import { computeRunKey, type Run } from './run';
import type { CustomCode } from './train';

/** The numbers of a study's runs that it trained, and that were already in the store. */
export interface RunCounts {
  trained: number;
  reused: number;
}

/** A run to train or to find in the store. */
export interface RunRequest {
  name: string;
  run: Run;
  custom?: CustomCode;
}

/** A run and its result. */
export interface FinishedRun extends RunRequest {
  result: RunResult;
}

/** Where a {@link Runner} stores and trains runs, and how it reports progress. */
export interface RunnerOptions {
  store: Store;
  queue?: RunQueue;
  onProgress?: (progress: StudyProgress) => void;
  onEstimate?: (estimate: Estimate) => void;
  signal?: AbortSignal;
}

type Job = RunRequest & RunJob;

const hasCustomCode = ({ custom }: RunRequest) => Boolean(custom?.network ?? custom?.loss);

/** Approximates the cost of one run by the number of input values that it processes. */
function computeRunCost({ network, batchSize, stepCount }: Workload): number {
  return countElements(network.inputShape) * batchSize * stepCount;
}

function computeTotalCost(workloads: readonly Workload[]): number {
  return sum(workloads.map((workload) => workload.runCount * computeRunCost(workload)));
}

/** Provides the results of a study's runs, and trains only those that the store lacks. */
export class Runner {
  readonly counts: RunCounts = { trained: 0, reused: 0 };
  readonly #options: RunnerOptions;
  readonly #remaining: Workload[];
  readonly #totalCount: number;
  readonly #totalCost: number;
  readonly #countedKeys = new Set<string>();
  #numericalTier?: string;

  /** @param workloads All runs that will be requested, with one entry per network. */
  constructor(options: RunnerOptions, workloads: readonly Workload[]) {
    this.#options = options;
    this.#remaining = workloads.map((workload) => ({ ...workload }));
    this.#totalCount = sum(workloads.map(({ runCount }) => runCount));
    this.#totalCost = computeTotalCost(workloads);
  }

  /** The numerical tier of all runs but those with custom code, which use the tier of this process. */
  get numericalTier(): string {
    return this.#numericalTier ?? getNumericalTier();
  }

  /**
   * Returns the result of each request.
   *
   * @param requireModels Whether a run whose model has been pruned is trained again.
   */
  async run(requests: readonly RunRequest[], requireModels = true): Promise<FinishedRun[]> {
    const { store, queue, onEstimate } = this.#options;
    if (!requests.every(hasCustomCode)) this.#numericalTier ??= await this.#chooseTier(requests);
    const jobs = await this.#createJobs(requests, this.numericalTier);
    const pendingJobs = new Map<string, Job>();
    for (const job of jobs) {
      if (await findResult(store, job.key, requireModels)) this.#recordOutcome(job, 'reused');
      else pendingJobs.set(job.key, job);
    }

    if (pendingJobs.size > 0 && this.counts.trained === 0) onEstimate?.(await estimateTime(this.#remaining));
    const { local = [], queued = [] } = Object.groupBy(pendingJobs.values(), (job) =>
      queue && !hasCustomCode(job) ? 'queued' : 'local',
    );
    if (queued.length > 0) await queue?.run(queued, this.#createContext(queued));
    for (const job of queued) this.#recordOutcome(job, 'trained');
    await runJobsLocally(local, this.#createContext(local));
    for (const job of local) this.#recordOutcome(job, 'trained');

    return Array.fromAsync(jobs, async ({ key, ...request }) => {
      const result = await findResult(store, key, requireModels);
      if (!result) throw createMissingEntryError(`the result of "${request.name}"`);
      return { ...request, result };
    });
  }

  #createJobs(requests: readonly RunRequest[], numericalTier: string): Promise<Job[]> {
    return Array.fromAsync(requests, async (request) => {
      const { name, run, custom } = request;
      const key = await computeRunKey(run, hasCustomCode(request) ? getNumericalTier() : numericalTier);
      return { key, name, run, custom };
    });
  }

  /** Adopts the workers' tier. With no worker connected, a study whose runs are stored in the local tier proceeds. */
  async #chooseTier(requests: readonly RunRequest[]): Promise<string> {
    const { store, queue } = this.#options;
    const localTier = getNumericalTier();
    if (!queue?.findWorkerTier) return localTier;
    const jobs = await this.#createJobs(requests, localTier);
    const results = await Array.fromAsync(jobs, ({ key }) => findResult(store, key, true));
    return (await queue.findWorkerTier(this.#createContext(), !results.every(Boolean))) ?? localTier;
  }

  #createContext(jobs: readonly Job[] = []): QueueContext {
    const { store, onProgress, signal } = this.#options;
    const finishedCount = this.#countedKeys.size;
    const total = this.#totalCount;
    const remainingCost = computeTotalCost(this.#remaining);
    const workloads = jobs.flatMap((job) => this.#findWorkload(job) ?? []);
    const meanJobCost = sum(workloads.map(computeRunCost)) / Math.max(jobs.length, 1);
    const reportProgress: QueueContext['onProgress'] = (done, detail, epoch) =>
      onProgress?.({
        stage: 'training',
        done: Math.min(finishedCount + done, total),
        total,
        workFraction: clamp(1 - (remainingCost - done * meanJobCost) / this.#totalCost, 0, 1),
        detail,
        epoch,
      });
    return { store, signal, numericalTier: this.numericalTier, onProgress: reportProgress };
  }

  #findWorkload({ run }: Job): Workload | undefined {
    return this.#remaining.find(({ network }) => network.model === run.network.model);
  }

  #recordOutcome(job: Job, outcome: keyof RunCounts): void {
    if (this.#countedKeys.has(job.key)) return;
    this.#countedKeys.add(job.key);
    this.counts[outcome]++;
    const workload = this.#findWorkload(job);
    if (workload) workload.runCount--;
  }
}
