/** 256 if V8 pairs this instance's 128-bit operations, so that larger tiles fit the registers; otherwise 128. */
export declare const vectorBits: i32;
