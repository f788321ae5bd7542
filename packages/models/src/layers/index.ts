export * from './attention';
export * from './conv';
export * from './dense';
export * from './normalization';
export * from './pooling';
export * from './recurrent';
export * from './stateless';
export type { Padding, PerAxis } from './window';
