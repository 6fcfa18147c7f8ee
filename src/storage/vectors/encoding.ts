/** A vector with one byte for each dimension. Its length is lost, since only its direction counts. */
export function quantise(vector: Float32Array): Int8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), Number.MIN_VALUE);
  return new Int8Array(vector.map((value) => Math.round((127 * value) / largest)));
}

/** One bit for each dimension. Two vectors that differ in few of them are close. */
export function extractSigns(vector: Float32Array | Int8Array): Int32Array {
  const signs = new Int32Array(Math.ceil(vector.length / 32));
  for (let index = 0; index < vector.length; index++)
    if ((vector[index] ?? 0) > 0) signs[index >> 5] = (signs[index >> 5] ?? 0) | (1 << index);
  return signs;
}

export function normalise(vector: ArrayLike<number>): Float32Array {
  const values = Float32Array.from(vector);
  const length = Math.sqrt(values.reduce((sum, value) => sum + value * value, 0)) || 1;
  return values.map((value) => value / length);
}

/** `query` must have been normalised. */
export function measureCosine(query: Float32Array, stored: Int8Array): number {
  let product = 0;
  let squares = 0;
  for (let index = 0; index < stored.length; index++) {
    const value = stored[index] ?? 0;
    product += value * (query[index] ?? 0);
    squares += value * value;
  }
  return squares > 0 ? product / Math.sqrt(squares) : 0;
}

export const encode = ({ buffer, byteOffset, byteLength }: Int8Array | Int32Array): string =>
  Buffer.from(buffer, byteOffset, byteLength).toString("base64");

export function decode(text: string): Int8Array {
  const { buffer, byteOffset, byteLength } = Buffer.from(text, "base64");
  return new Int8Array(buffer, byteOffset, byteLength);
}
