import type { Node, NodeTerms, Requirement, Selector } from "./objects.ts";

type Labels = Record<string, string>;

export function hasLabels(labels: Labels, wanted: Labels): boolean {
  return Object.entries(wanted).every(([key, value]) => labels[key] === value);
}

export function selects({ matchLabels, matchExpressions }: Selector, labels: Labels): boolean {
  return hasLabels(labels, matchLabels) && matchExpressions.every((requirement) => meets(labels, requirement));
}

/** A node must meet every requirement of any one term. */
export function fitsTerms({ metadata }: Node, { nodeSelectorTerms }: NodeTerms): boolean {
  if (nodeSelectorTerms.length === 0) return true;
  return nodeSelectorTerms.some(
    ({ matchExpressions, matchFields }) =>
      matchExpressions.every((requirement) => meets(metadata.labels, requirement)) &&
      matchFields.every((requirement) => meets({ "metadata.name": metadata.name }, requirement)),
  );
}

function meets(labels: Labels, { key, operator, values }: Requirement): boolean {
  const value = labels[key];
  if (value === undefined) return operator === "NotIn" || operator === "DoesNotExist";
  if (operator === "In") return values.includes(value);
  if (operator === "NotIn") return !values.includes(value);
  if (operator === "Gt") return Number(value) > Number(values[0]);
  if (operator === "Lt") return Number(value) < Number(values[0]);
  return operator === "Exists";
}

export function describeLabels(labels: Labels): string {
  return Object.entries(labels)
    .map((pair) => pair.join("="))
    .join(",");
}

export function describeSelector({ matchLabels, matchExpressions }: Selector): string {
  return [describeLabels(matchLabels), ...matchExpressions.map(describeRequirement)].filter(Boolean).join(",");
}

export function describeTerms({ nodeSelectorTerms }: NodeTerms): string {
  return nodeSelectorTerms
    .map(({ matchExpressions, matchFields }) => [...matchExpressions, ...matchFields].map(describeRequirement).join())
    .join(" or ");
}

function describeRequirement({ key, operator, values }: Requirement): string {
  return values.length > 0 ? `${key} ${operator} (${values.join(", ")})` : `${key} ${operator}`;
}
