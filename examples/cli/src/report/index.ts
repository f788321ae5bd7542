export * from './blocks';
export * from './charts';
export * from './html';
export * from './page';
