import { matchesName } from "../core/globs.ts";
import type { Playbook, Trigger } from "./playbook.ts";

/** Every playbook whose `on` matches the trigger. */
export function select(trigger: Trigger, playbooks: Playbook[]): Playbook[] {
  return playbooks.filter(({ on }) => {
    switch (trigger.kind) {
      case "workflow_failure":
        return on.workflow_failure && matchesName(trigger.workflow, on.workflow_failure.workflows);
      case "alert":
        return on.alert && Object.entries(on.alert).every(([label, globs]) => hasLabel(trigger.labels, label, globs));
      default:
        return on[trigger.kind];
    }
  });
}

export function matchersOf(playbooks: Playbook[]): Playbook["matchers"] {
  return Object.fromEntries(playbooks.flatMap(({ matchers }) => Object.entries(matchers)));
}

function hasLabel(labels: Record<string, string>, label: string, globs: string[]): boolean {
  return Object.hasOwn(labels, label) && matchesName(labels[label] ?? "", globs);
}
