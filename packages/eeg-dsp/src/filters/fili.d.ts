declare module 'fili' {
  type Design = (options: { Fs: number; Fc: number; Q: number }) => {
    b: [number, number, number];
    a: [number, number];
  };
  const fili: { IirCoeffs: new () => Record<'lowpass' | 'highpass' | 'bandstop', Design> };
  export default fili;
}
