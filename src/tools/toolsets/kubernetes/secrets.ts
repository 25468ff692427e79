import { isSecretEntry, REDACTED } from "../../../core/evidence/redact.ts";
import { containersOf, type Pod } from "./objects.ts";

/** A shorter value, such as `true` or `root`, is also an ordinary word of a log. */
const MIN_SECRET_CHARS = 6;

/** A program or its probe may print the pod's own password, in words that no pattern knows. */
export function withoutSecretsOf(pod: Pod, text: string): string {
  return containersOf(pod)
    .flatMap(({ env }) => env)
    .flatMap(({ name, value }) =>
      isSecretEntry(name, value) ? value : (value.match(/:([^\s:/@]{1,200})@/)?.[1] ?? []),
    )
    .filter((secret) => secret.length >= MIN_SECRET_CHARS)
    .reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
}
