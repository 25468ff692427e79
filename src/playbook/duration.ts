import * as z from "zod";

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 } as const;
const PATTERN = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/;
const ADVICE = "Write a duration with its unit, like 30s, 5m, 2h or 1d";

/** Written like `30s`; read as milliseconds. */
export const Duration = z
  .string(ADVICE)
  .regex(PATTERN, ADVICE)
  .transform((text) => {
    const [, amount, unit] = text.match(PATTERN) ?? [];
    return Math.round(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]);
  });
