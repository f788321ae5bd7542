/** @module @mi/core */

export * from './arrays';
export * from './clip';
export * from './drive-log';
export * from './error-function';
export * from './errors';
export * from './frozen';
export * from './huge-pages';
export * from './labels';
export * from './progress';
export * from './random';
export * from './recording';
export * from './rules';
export * from './saved';
export * from './scaler';
export * from './softmax-regression';
export * from './statistics';
