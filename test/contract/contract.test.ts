// One file, because loading all the packages takes longer than any suite.
import { describe } from 'vitest';
import { contracts } from './models';
import { defineCoverageTests } from './suites/coverage';
import { defineFittingTests } from './suites/fitting';
import { defineSavingTests } from './suites/saving';
import { defineStreamingTests } from './suites/streaming';
import { defineValidationTests } from './suites/validation';

for (const contract of contracts) {
  const { Model, variant, stream } = contract;
  describe(variant ? `${Model.name} ${variant}` : Model.name, () => {
    defineFittingTests(contract);
    defineValidationTests(contract);
    defineSavingTests(contract, {
      testsCorruption: contract === contracts.find((other) => other.Model === Model),
    });
    if (stream) defineStreamingTests(contract, stream);
  });
}

describe('contract coverage', () => defineCoverageTests(contracts));
