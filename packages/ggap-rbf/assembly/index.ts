export { computeActivations, computeOutputs, computeRowOutputs } from './forward';
export { addDescentDirections, addSquaredInputGradients } from './gradient';
export { addGram, dropPivot, findLeastUsefulPivot, sweepPivot } from './symmetric';
