/** @module @mi/core/node */

export * from './files';
