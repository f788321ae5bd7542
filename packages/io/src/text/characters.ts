// ASCII codes for the byte-level parsers.
export const TAB = 9;
export const LINE_FEED = 10;
export const CARRIAGE_RETURN = 13;
export const SPACE = 32;
export const QUOTE = 34;
export const HASH = 35;
export const PERCENT = 37;
export const PLUS = 43;
export const MINUS = 45;
export const PERIOD = 46;
export const DIGIT_ZERO = 48;
export const BACKTICK = 96;

/** ORed with an ASCII letter, gives its lower-case code. */
export const LOWER_CASE_BIT = 32;
