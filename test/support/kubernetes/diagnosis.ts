import { openCluster } from "../../../src/tools/toolsets/kubernetes/cluster.ts";
import { headlineOf } from "../../../src/tools/toolsets/kubernetes/describe.ts";
import { diagnose } from "../../../src/tools/toolsets/kubernetes/diagnose.ts";
import { SCHEMAS } from "../../../src/tools/toolsets/kubernetes/objects.ts";

/** What the rules say of these lists of objects. `logs` has a text for a pod's or a container's name, and `unread` names kinds. */
export function headlines({ logs = {}, unread = [], ...objects }) {
  const lists = Object.entries(SCHEMAS).map(([kind, schema]) => [
    kind,
    {
      items: (objects[kind] ?? []).map((item) => schema.parse(item)),
      gap: unread.includes(kind) ? "Forbidden" : undefined,
    },
  ]);
  function get(key) {
    const [, pod, container] = key.split("/");
    if (unread.includes("logs")) return { lines: [], gap: "Forbidden" };
    return { lines: (logs[pod] ?? logs[container])?.split("\n") ?? [] };
  }
  const faults = diagnose(openCluster({ now: Date.now(), lists: Object.fromEntries(lists), logs: { get } }));
  return faults.filter(({ isLeftBehind }) => !isLeftBehind).map(headlineOf);
}
