/** Replaces secrets with a placeholder and keeps the number of lines. */
export type Redact = (text: string) => string;

export const REDACTED = "[redacted]";

/** Hides the values of secret-looking variables in `env`, the values in `secrets`, and common token shapes. */
export function createRedactor(env: NodeJS.ProcessEnv, secrets: string[] = []): Redact {
  const named = Object.entries(env).flatMap(([name, value]) =>
    value && /token|secret|password|api.?key/i.test(name) ? [value] : [],
  );
  const values = [...named, ...secrets].filter((value) => value.length >= 6);
  return (text) =>
    values
      .reduce((rest, value) => rest.replaceAll(value, REDACTED), text)
      .replace(/\bgh[pousr]_[\w.-]{20,}/g, REDACTED);
}
