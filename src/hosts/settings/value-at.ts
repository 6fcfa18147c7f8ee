/** A value in parsed settings, if they have that shape. */
export function valueAt(settings: unknown, path: (string | number)[]): unknown {
  return path.reduce(
    (value, key) => (typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined),
    settings,
  );
}
