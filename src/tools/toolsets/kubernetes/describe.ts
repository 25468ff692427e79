import { oneLine } from "../../../core/report/inert.ts";
import type { Fault, Victim } from "./fault.ts";
import { type ContainerStatus, containersOf, nameOf, type Pod, statusesOf, titleOf } from "./objects.ts";

const MAX_VICTIMS = 10;

/** The playbooks' `known` rule makes a summary of a Cause. A Symptom is left to the model, if there is one. */
export function headlineOf({ culprit, why, next }: Fault): string {
  const sentence = oneLine(`${titleOf(culprit)} ${why}`).replace(/\.?$/, ".");
  return next ? `Cause: ${sentence} Next: ${oneLine(next)}` : `Symptom: ${sentence}`;
}

export function describeFault(fault: Fault): string[] {
  const { evidence = [], victims } = fault;
  const more = victims.length - MAX_VICTIMS;
  const details = [
    ...evidence,
    ...victims.slice(0, MAX_VICTIMS).map(({ object, state }) => `${titleOf(object)}: ${state}`),
    ...(more > 0 ? [`And ${more} more.`] : []),
  ];
  return [headlineOf(fault), ...details.map((line) => `  ${oneLine(line)}`)];
}

/** For a fault that another check tells in full. */
export function describeEffect({ object, state }: Victim, { culprit }: Fault): string {
  const because = titleOf(object) === titleOf(culprit) ? "" : `, because of ${titleOf(culprit)}`;
  return `Effect: ${titleOf(object)} is unwell (${oneLine(state)})${because}.`;
}

/** The line starts with the object's name and a colon, which is how a check tells its members apart. */
export function describeVictim({ object, state }: Victim, fault: Fault): string {
  return `${nameOf(object)}: ${oneLine(state)}. ${headlineOf(fault)}`;
}

/** It leaves out the containers' commands and variables. */
export function describePod(pod: Pod): string[] {
  const { spec, status } = pod;
  const amounts = (word: string, of: Record<string, string>) =>
    Object.entries(of).map(([name, amount]) => `, ${name} ${word} ${amount}`);
  return [
    `pod ${nameOf(pod)}: ${status.phase}${spec.nodeName && ` on node ${spec.nodeName}`}`,
    ...status.conditions.map(({ type, status, message }) => `condition ${type}: ${status}${message && `, ${message}`}`),
    ...containersOf(pod).map(({ name, image, resources: { requests, limits } }) =>
      [`container ${name}: image ${image}`, ...amounts("request", requests), ...amounts("limit", limits)].join(""),
    ),
    ...statusesOf(pod).flatMap(({ name, ready, restartCount, state, lastState }) => [
      `container ${name}: ready=${ready} restarts=${restartCount}, now ${describeState(state)}`,
      ...(lastState.terminated ? [`container ${name}: before that ${describeState(lastState)}`] : []),
    ]),
  ].map((line) => oneLine(line));
}

function describeState(state: ContainerStatus["state"]): string {
  const [name = "unknown", details = {}] = Object.entries(state).find(([, given]) => given) ?? [];
  const pairs = Object.entries(details)
    .filter(([key, value]) => value || key === "exitCode")
    .map(([key, value]) => `${key}=${key.endsWith("At") ? new Date(Number(value)).toISOString() : value}`);
  return [name, ...pairs].join(" ");
}
