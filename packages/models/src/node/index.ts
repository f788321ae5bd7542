/** @module @mi/models/node */

export * from './files';
export * from './pretrained';
