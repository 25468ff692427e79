import * as z from "zod";

// GitHub leaves a field out, or sends null, as it pleases. Our own types know only `undefined`.

export const OptionalText = z
  .string()
  .nullish()
  .transform((text) => text ?? undefined);

/** Milliseconds since the epoch, or 0 when GitHub gives no time. */
export const Time = z
  .string()
  .nullish()
  .transform((text) => Date.parse(text ?? "") || 0);

/** `owner/name` in lower case, as GitHub compares them. Undefined for a fork that has been deleted. */
export const RepositoryName = z
  .object({ full_name: z.string() })
  .nullish()
  .transform((repository) => repository?.full_name.toLowerCase());
