import picomatch from "picomatch";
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

/**
 * Whether a workflow's, job's or label's name matches one of `globs` and none of those that start with `!`.
 * Names are not paths: `*` crosses slashes, and the brackets of "build (20)" mean themselves.
 */
export function matchesName(name: string, globs: string[]): boolean {
  const matches = (glob: string) => glob === name || /^\*+$/.test(glob) || matchesGlob(name, glob);
  const wanted = globs.filter((glob) => !glob.startsWith("!"));
  const unwanted = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  return (wanted.length > 0 ? wanted.some(matches) : unwanted.length > 0) && !unwanted.some(matches);
}

function matchesGlob(name: string, glob: string): boolean {
  const flat = (text: string) => text.replaceAll("/", "∕");
  return glob !== "" && picomatch.isMatch(flat(name), flat(glob).replace(/[()[\]|+]/g, "\\$&"), { dot: true });
}

function hasLabel(labels: Record<string, string>, label: string, globs: string[]): boolean {
  return Object.hasOwn(labels, label) && matchesName(labels[label] ?? "", globs);
}
