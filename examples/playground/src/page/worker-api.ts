import { MiError } from '@mi/core';
import { expose } from 'comlink';

/** Removes the clauses of a library's message that advise setting an option, which the page does not have. */
export function removeOptionAdvice(message: string): string {
  const text = message.replace(/[;,] (or )?(set|pass|raise|lower) .*$/s, '');
  return text.endsWith('.') ? text : `${text}.`;
}

/** Exposes a worker's functions to its panel. Their errors arrive without function names or advice about options. */
export function exposeApi(api: Record<string, (...args: never[]) => unknown>): void {
  const entries = Object.entries(api).map(([name, method]) => [
    name,
    async (...args: never[]) => {
      try {
        return await method(...args);
      } catch (error) {
        throw error instanceof MiError ? new Error(removeOptionAdvice(error.detail)) : error;
      }
    },
  ]);
  expose(Object.fromEntries(entries));
}
