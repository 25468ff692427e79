/** A slice of a string keeps the whole chunk that it came from in memory; a copy does not. */
export function detach(text: string): string {
  return Buffer.from(text).toString();
}
