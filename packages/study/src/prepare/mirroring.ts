import { describeValue, MiError } from '@mi/core';
import { getClasses, type StudyData } from '../data/study-data';
import { getTeacherSource } from '../data/teacher-source';
import type { TargetName } from '../runs/losses';

/** Whether training clips are flipped horizontally, and what a flip changes. */
export type Mirroring =
  | {
      enabled: true;
      /** The classes that a flip swaps. All others are preserved. */
      pairs: [string, string][];
      /** The signal channels that a flip negates, if that is known. */
      negatedChannels?: string[];
    }
  | { enabled: false; reason: string };

const SYMMETRIC_CLASSES = ['straight', 'normal', 'none', 'stop'];
const SIDE_PATTERN = /left|right/g;
/** An optional unit at the end of a channel name, in lowercase and without punctuation. */
const UNIT_PATTERN = '(deg|degps|rad|radps|nm|mps|mps2|kph|kmh|mph|g|degs|rads|ms|ms2)?';
const NEGATED_CHANNEL_PATTERN = new RegExp(
  `^(steer(ing)?(wheel)?(angle|rate|torque)?|yawrate|lat(eral)?acc(el(eration)?)?)${UNIT_PATTERN}$`,
);
const PRESERVED_CHANNEL_PATTERN = new RegExp(
  `^((vehicle)?speed|long(itudinal)?acc(el(eration)?)?|throttle|brake)${UNIT_PATTERN}$`,
);

function findPairsByName(classes: string[]): [string, string][] {
  const swapSides = (name: string) =>
    name.toLowerCase().replace(SIDE_PATTERN, (side) => (side === 'left' ? 'right' : 'left'));
  return classes.flatMap((name, index) => {
    const opposite = classes.slice(index + 1).find((other) => other.toLowerCase() === swapSides(name));
    return opposite === undefined || !name.toLowerCase().match(SIDE_PATTERN)
      ? []
      : [[name, opposite] as [string, string]];
  });
}

function checkDeclaration(functionName: string, data: StudyData, classes: string[]): void {
  const { pairs = [], symmetric = [], negate = [] } = data.mirror ?? {};
  const declaredClasses = [...pairs.flat(), ...symmetric];
  const unknownClass = declaredClasses.find((name) => !classes.includes(name));
  const repeatedClass = declaredClasses.find((name, index) => declaredClasses.indexOf(name) < index);
  const unknownChannel = negate.find((name) => !data.signalChannels?.includes(name));
  const message =
    (unknownClass !== undefined &&
      `mirror lists ${describeValue(unknownClass)}, which is not one of the classes ${classes.join(', ')}`) ||
    (repeatedClass !== undefined && `mirror lists class ${describeValue(repeatedClass)} more than once`) ||
    (unknownChannel !== undefined &&
      `mirror.negate lists ${describeValue(unknownChannel)}, which is not a column of the signal`);
  if (message) throw new MiError('INVALID_INPUT', functionName, message);
}

/**
 * Infers the negated channels from their names. A channel that never changes sign has an offset, so it cannot be
 * negated.
 */
function inferNegatedChannels(
  { signalChannels = [], clips }: StudyData,
  trainingClipIndices: number[],
): string[] | undefined {
  const negated: string[] = [];
  for (const [channel, name] of signalChannels.entries()) {
    const key = name.toLowerCase().replace(/[^a-z\d]/g, '');
    if (PRESERVED_CHANNEL_PATTERN.test(key)) continue;
    const hasSign = (sign: number) =>
      trainingClipIndices.some((clip) => clips[clip].signal?.some((row) => Math.sign(row[channel]) === sign));
    if (!(NEGATED_CHANNEL_PATTERN.test(key) && hasSign(1) && hasSign(-1))) return undefined;
    negated.push(name);
  }
  return negated;
}

/**
 * Decides whether training clips are flipped. The decision applies to the baseline and to every distilled student.
 *
 * @param options `targets` are those that any loss of the study uses.
 * @throws `INVALID_INPUT` if `data.mirror` names an unknown class or channel.
 */
export function chooseMirroring(
  functionName: string,
  data: StudyData,
  {
    isRequested,
    targets,
    trainingClipIndices,
  }: { isRequested: boolean; targets: Set<TargetName>; trainingClipIndices: number[] },
): Mirroring {
  const classes = getClasses(data.clips);
  checkDeclaration(functionName, data, classes);
  if (!isRequested) return { enabled: false, reason: 'it is turned off' };

  const { pairs: declaredPairs = [], symmetric = [], negate } = data.mirror ?? {};
  const declaredClasses = new Set([...declaredPairs.flat(), ...symmetric]);
  const pairs = [
    ...declaredPairs.map(([first, second]): [string, string] => [first, second]),
    ...findPairsByName(classes.filter((name) => !declaredClasses.has(name))),
  ];
  const knownClasses = declaredClasses.union(new Set(pairs.flat()));
  const unknownClass = classes.find(
    (name) => !knownClasses.has(name) && !SYMMETRIC_CLASSES.includes(name.toLowerCase()),
  );
  if (unknownClass !== undefined) {
    const reason = `the mirror image of class ${describeValue(unknownClass)} is unknown (see mirror.pairs and mirror.symmetric)`;
    return { enabled: false, reason };
  }

  const hasSignal = getTeacherSource(data) === 'signal';
  const negatedChannels = hasSignal
    ? (negate?.slice() ?? inferNegatedChannels(data, trainingClipIndices))
    : undefined;
  if (negatedChannels || !(targets.has('features') || targets.has('signal'))) {
    return { enabled: true, pairs, negatedChannels };
  }
  const reason = hasSignal
    ? 'the mirror image of the signal is unknown (see mirror.negate)'
    : "the teacher's features cannot be mirrored";
  return { enabled: false, reason };
}
