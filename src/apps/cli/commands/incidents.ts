import { type Command, Option } from "commander";
import { positiveInteger, withExamples } from "../options.ts";

const INCIDENT = "its id or key, from `incidents`, or a playbook's name for all of its open incidents";
const BY = "who is recorded as having done it (default: your login)";
const handlers = () => import("../handlers/incidents.ts");

export function defineIncidents(program: Command): void {
  const states = ["open", "closed", "all", "acknowledged", "snoozed", "recovering", "flapping", "stale"];
  const list = program
    .command("incidents")
    .description("List the incidents of patrol and serve, or show one")
    .argument("[id]", "an incident's id")
    .addOption(new Option("--state <state>", "list only these").choices(states).default("open"))
    .addOption(new Option("--severity <severity>", "list only these").choices(["critical", "warning", "info"]))
    .option("--playbook <name>", "list only this playbook's")
    .option("--text <text>", "list only those that mention it")
    .option("--limit <count>", "list this many", positiveInteger, 100)
    .option("--json", "print one JSON document")
    .addOption(new Option("--markdown", "print one incident for a post-mortem").conflicts("json"))
    .action(async (id, flags) => (await handlers()).showIncidents(id, flags));
  withExamples(list, "incidents --state closed --text db1", "incidents 5d1c0e7a93b2 --markdown > post-mortem.md");

  const change = (name: string, description: string) =>
    program.command(name).description(description).argument("<incident>", INCIDENT).option("--by <name>", BY);
  const ack = change("ack", "Acknowledge an incident, which stops its reminders")
    .option("--note <text>", "what you are doing about it")
    .action(async (name, flags) => (await handlers()).changeIncidents(name, { ...flags, kind: "ack" }));
  withExamples(ack, 'ack 5d1c0e7a93b2 --note "Failing over now"');

  const snooze = program
    .command("snooze")
    .summary("Silence an incident, or a playbook before its maintenance")
    .description(
      "Silence an incident, a playbook or one target. Checks go on, and afterwards people hear the net change. " +
        "With open incidents and no --at, only those are snoozed. Otherwise whatever fails in that time is.",
    )
    .argument("<what>", "an incident's id or key, a playbook, or playbook/target")
    .argument("<duration>", "like 30m or 2h; 0s ends a snooze")
    .option("--at <time>", "when it starts: now, 22:00 or 2026-12-31T22:00, in this machine's zone")
    .option("--note <text>", "the reason")
    .option("--by <name>", BY)
    .action(async (name, duration, flags) => (await import("../handlers/snooze.ts")).snooze(name, duration, flags));
  withExamples(snooze, "snooze 5d1c0e7a93b2 2h", 'snooze disks/db1 2h --at 22:00 --note "Kernel upgrade"');

  const resolve = change("resolve", "Close an incident by hand; whatever still fails opens it again")
    .option("--note <text>", "the reason")
    .action(async (name, flags) => (await handlers()).changeIncidents(name, { ...flags, kind: "resolve" }));
  withExamples(resolve, 'resolve 5d1c0e7a93b2 --note "The host is gone"');

  const note = change("note", "Add a note to an incident's timeline")
    .argument("<text...>", "the note")
    .action(async (name, words, flags) =>
      (await handlers()).changeIncidents(name, { ...flags, kind: "notes", note: words.join(" ") }),
    );
  withExamples(note, 'note 5d1c0e7a93b2 "It began with the 14:05 deploy"');

  const approve = program
    .command("approve")
    .summary("Run the action that is proposed for an incident, once")
    .description(
      "Run the action that is proposed for an incident, once. An approver's credential comes from AGENT_REACH_APPROVER_TOKEN.",
    )
    .argument("<incident>", "its id, from `incidents`")
    .option("--plan <id>", "the plan that an approver has read, in place of a typed yes")
    .option("--json", "print one JSON document")
    .action(async (name, flags) => (await import("../handlers/approve.ts")).approve(name, flags));
  withExamples(approve, "approve 5d1c0e7a93b2");
}
