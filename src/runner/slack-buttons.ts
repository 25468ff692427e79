import { destinationsOf } from "../notify/destinations.ts";
import type { Click } from "../notify/sinks/slack/clicks.ts";
import { fillVariables } from "../notify/variables.ts";
import { runIncidentCommand } from "./incidents/commands.ts";
import { playbookNamed, type RunnerState } from "./state.ts";

const DEFAULT_APP_TOKEN = "${{ env.SLACK_APP_TOKEN }}";

/** Gives a step that keeps one connection to each Slack app that the playbooks name. Any server may take any click. */
export function followSlackApps(runner: RunnerState, stopping: AbortSignal) {
  const { options, reportProblem } = runner;
  const connections = new Map<string, AbortController>();
  stopping.addEventListener("abort", () => {
    for (const connection of connections.values()) connection.abort();
  });

  return async function follow(): Promise<void> {
    const filled = (text: string) => fillVariables(text, options.env);
    const bots = runner.playbooks
      .flatMap(destinationsOf)
      .filter((sink) => sink.kind === "slack" && sink.token && sink.buttons !== false);
    const apps = new Map(bots.map(({ app_token = DEFAULT_APP_TOKEN, url }) => [filled(app_token), url && filled(url)]));
    for (const [appToken, connection] of connections) {
      if (apps.has(appToken)) continue;
      connection.abort();
      connections.delete(appToken);
    }
    for (const [appToken, url] of apps) {
      if (connections.has(appToken)) continue;
      const connection = new AbortController();
      connections.set(appToken, connection);
      if (!appToken) {
        reportProblem(
          new Error("Slack's buttons will do nothing. Set SLACK_APP_TOKEN, or give the sink buttons: false."),
        );
        continue;
      }
      const { listenForClicks } = await import("../notify/sinks/slack/clicks.ts");
      const onClick = (click: Click) => takeClick(runner, click);
      listenForClicks({ appToken, url, signal: connection.signal, onClick, onProblem: reportProblem }).catch(
        reportProblem,
      );
    }
  };
}

async function takeClick(runner: RunnerState, { action, id, message, by }: Click): Promise<void> {
  const { store } = runner;
  const posted = await store.threads.find(id);
  if (posted?.channel !== message.channel || posted.ts !== message.ts) return;
  const lead = await store.outages.holderOf(id.slice(id.indexOf("/") + 1));
  if (!lead) return;
  await runIncidentCommand(store, lead, { kind: action, by });
  const playbook = playbookNamed(runner, lead.playbook);
  // A playbook that cron runs is not ours to deliver, so its message changes at its next patrol.
  if (playbook) runner.onPosted?.(playbook);
}
