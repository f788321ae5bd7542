declare module 'libsvm-js/asm.js' {
  export default class Svm {
    static KERNEL_TYPES: { RBF: string };
    constructor(options: {
      kernel: string;
      gamma: number;
      cost: number;
      weight: Record<number, number>;
      cacheSize: number;
      quiet: boolean;
    });
    train(rows: number[][], labels: number[]): void;
    predict(rows: number[][]): number[];
    free(): void;
  }
}
