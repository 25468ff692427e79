import { gravestOf } from "../../../core/severity.ts";
import { hostOf, isAddress, isSamePlace } from "./addresses.ts";
import { addressesOf, type Outline } from "./outline.ts";
import type { Evidence } from "./stored.ts";

const MINUTE_MS = 60_000;
/** What ran well for longer than this beside a fault was not broken by it. */
const MAX_LAG_MS = 60 * MINUTE_MS;
/** A symptom may be seen this long before its cause, since the two are not looked at together. */
const MAX_LEAD_MS = 15 * MINUTE_MS;
const AT_ONCE_MS = 10 * MINUTE_MS;

/** Why `cause` is the likely cause of `symptom`, if anything shows that. */
export function evidenceOfCause(symptom: Outline, cause: Outline): Evidence | undefined {
  if (faultsBehind(symptom, cause).length === 0) return undefined;
  const dependency = addressesOf(cause).find((address) => symptom.signs.dependsOn.includes(address));
  if (dependency) return { kind: "declared", dependency };
  // That an error names its own host shows no more than a shared label does.
  const isOwn = (place: string) => symptom.signs.names.some((name) => isSamePlace(name, place));
  const place = inEveryError(
    symptom,
    cause,
    (one) => !isOwn(one) && cause.signs.names.some((name) => isSamePlace(name, one)),
  );
  return place ? { kind: "named", place } : undefined;
}

/** Why the two are one outage, though neither is known to cause the other. */
export function evidenceOfPeers(one: Outline, other: Outline): Evidence | undefined {
  const theirs = other.signs.errors.flat();
  const isKnown = (place: string) => isAddress(place) || [...one.signs.names, ...other.signs.names].includes(place);
  const place = inEveryError(one, other, (named) => theirs.includes(named) && isKnown(named));
  if (place && faultsBehind(one, other).length > 0) return { kind: "same place", place };
  return isAlike(one, other) ? { kind: "alike" } : undefined;
}

export function isAlike(one: Outline, other: Outline): boolean {
  const { likeness } = one.signs;
  const isAtOnce = Math.abs(one.openedAt - other.openedAt) <= AT_ONCE_MS;
  return likeness !== undefined && likeness === other.signs.likeness && isAtOnce && other.faults.length > 0;
}

export function isAmongPeers({ kind }: Evidence): boolean {
  return kind === "same place" || kind === "alike";
}

/** The checks or alerts of `cause` that could explain `symptom`: of those that began near its time, the gravest and newest. */
export function faultsBehind({ openedAt }: Pick<Outline, "openedAt">, { faults }: Outline): string[] {
  const near = faults.filter(({ since }) => since >= openedAt - MAX_LAG_MS && since <= openedAt + MAX_LEAD_MS);
  const gravest = gravestOf(near.map(({ severity }) => severity));
  const grave = near.filter(({ severity }) => severity === gravest);
  const newest = Math.max(...grave.map(({ since }) => since));
  return grave.filter(({ since }) => since === newest).map(({ source }) => source);
}

/** One failure that the evidence does not cover is enough to make an incident stand by itself. */
function inEveryError({ signs }: Outline, other: Outline, matches: (place: string) => boolean): string | undefined {
  const isSameMachine = !signs.machine || !other.signs.machine || signs.machine === other.signs.machine;
  const found = signs.errors.map((places) =>
    places.find((place) => (isSameMachine || hostOf(place) !== "localhost") && matches(place)),
  );
  return found.includes(undefined) ? undefined : found[0];
}
