/** The inputs of a kernel call: by name, or a list for kernels such as `Concat`. */
export type KernelInputs<Value> = Record<string, Value> | Value[];

/** Maps each input that is not null or undefined, in order, and keeps the container's form. */
export function mapInputs<From, To>(
  inputs: KernelInputs<From | undefined>,
  transform: (input: From, key: string) => To,
): KernelInputs<To> {
  const result = (Array.isArray(inputs) ? [] : {}) as Record<string, To>;
  for (const [key, input] of Object.entries(inputs))
    if (input !== undefined && input !== null) result[key] = transform(input, key);
  return result;
}
