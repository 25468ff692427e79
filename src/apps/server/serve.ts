import { existsSync } from "node:fs";
import { unknownDependencies } from "../../flows/monitor/signs.ts";
import { destinationsOf } from "../../notify/destinations.ts";
import { problemWithSettings } from "../../notify/send.ts";
import { REPOSITORY_FOLDER } from "../../playbook/folders.ts";
import { loadPlaybooks } from "../../playbook/load.ts";
import { startRunner } from "../../runner/runner.ts";
import { listen } from "./listen.ts";
import { createLog, logEvent } from "./log.ts";
import { createMetrics } from "./metrics.ts";
import { incidentPath, runPath } from "./pages/parts.ts";
import { reloadOnChange } from "./reload.ts";
import { pingToken, serverToken } from "./token.ts";

export interface ServeOptions {
  host: string;
  port: number;
  /** Where people reach the server, for links in messages. */
  publicUrl?: URL;
  concurrency: number;
  maxQueued: number;
  logLevel: string;
  withoutModel?: string;
  env: NodeJS.ProcessEnv;
  cwd: string;
}

export interface Server {
  url: string;
  /** Where its token is kept, unless AGENT_REACH_TOKEN gave one. */
  tokenFile?: string;
  /** Lets running work finish. */
  stop(): Promise<void>;
}

/** Starts the runner behind an HTTP server. */
export async function serve(given: string[], options: ServeOptions): Promise<Server> {
  const { cwd, publicUrl, concurrency, maxQueued, withoutModel } = options;
  const paths = given.length === 0 && existsSync(REPOSITORY_FOLDER) ? [REPOSITORY_FOLDER] : given;
  const load = () => loadPlaybooks(paths, { cwd });
  const playbooks = await load();
  const { token, file: tokenFile } = await serverToken(options.env);
  const access = { token, pingToken: pingToken(options.env, token), publicUrl };
  // A token that we made is redacted, and refused as an approver's credential, like one that was set.
  const env = { ...options.env, AGENT_REACH_TOKEN: token };
  const log = createLog(options.logLevel);
  const metrics = createMetrics();

  const listener = await listen(options);
  const runner = await startRunner({
    playbooks,
    env,
    cwd,
    withoutModel,
    concurrency,
    maxQueued,
    runUrl: publicUrl && ((id) => new URL(runPath(id), publicUrl).href),
    incidentUrl: publicUrl && ((id) => new URL(incidentPath(id), publicUrl).href),
    onEvent(event) {
      metrics.count(event);
      logEvent(log, event);
    },
  }).catch((error) => {
    listener.close();
    throw error;
  });
  const stopping = new AbortController();
  const service = { runner, access, env, metrics, log, stopping: stopping.signal };
  listener.answerWith(service);
  reloadOnChange(service, { paths, load });
  log.info({ url: listener.url, playbooks: playbooks.map(({ name }) => name) }, "listening");
  if (playbooks.length === 0) log.warn("no playbook was given, so alerts are only recorded");
  for (const { name, on, pings, notify } of playbooks) {
    if ((on.schedule || on.alert || Object.keys(pings).length > 0) && notify.length === 0)
      log.warn({ playbook: name }, 'no "notify", so nobody is told');
    // Otherwise this would come to light only when the first page fails to arrive.
    for (const reason of destinationsOf({ notify }).flatMap((sink) => problemWithSettings(sink, env) ?? []))
      log.warn({ playbook: name, reason }, "a sink cannot be told");
  }
  // Another machine, or cron, may run it, so this is no error.
  for (const unknown of unknownDependencies(playbooks)) log.warn(unknown, '"depends_on" names nothing that runs here');

  return {
    url: listener.url,
    tokenFile,
    async stop() {
      log.info("draining");
      stopping.abort();
      // The port stays open meanwhile: senders hear 503, and sockets see their runs end.
      await runner.drain().finally(listener.close);
      log.info("stopped");
    },
  };
}
