/** @module @mi/simulate */

export { type EegSimulationOptions, simulateEeg } from './eeg/recording';
export { type RenderOptions, renderClip } from './tunnel/clips';
export {
  type Road,
  SCENE_SECONDS,
  type SceneOptions,
  simulateScenes,
  TUNNEL_LABELS,
  type TunnelLabel,
  type TunnelScene,
} from './tunnel/scenes';
export * from './turns';
