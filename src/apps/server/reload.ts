import { type FSWatcher, statSync, watch } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../core/errors.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Service } from "./service.ts";

/** An editor saves a file in several steps. */
const SETTLE_MS = 300;

/** Kubernetes updates a mounted ConfigMap by replacing the link `..data`. */
const PLAYBOOK_FILE = /\.(?:ya?ml|md|markdown)$|^\.\.data$/i;

/** Reloads on SIGHUP and when a file beside a playbook changes. A fault leaves the old playbooks. */
export function reloadOnChange(
  { runner, log, stopping: signal }: Service,
  { paths, load }: { paths: string[]; load(): Promise<Playbook[]> },
): void {
  let timer: NodeJS.Timeout | undefined;
  let reloading = Promise.resolve();
  const watchers = new Map<string, FSWatcher>();

  async function reload(): Promise<void> {
    try {
      const playbooks = await load();
      if (signal.aborted || isDeepStrictEqual(playbooks, runner.playbooks)) return;
      await runner.reload(playbooks);
      log.info({ playbooks: playbooks.map(({ name }) => name) }, "playbooks reloaded");
    } catch (error) {
      log.error({ reason: runner.redact(messageOf(error)) }, "playbooks not reloaded; the old ones stay");
    }
    watchFolders();
  }

  function reloadSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(() => {
      reloading = reloading.then(reload);
    }, SETTLE_MS).unref();
  }

  function watchFolders(): void {
    const given = paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
    for (const folder of [...given, ...runner.playbooks.map(({ file }) => dirname(file))]) {
      const warn = (error: unknown) =>
        log.warn({ folder, reason: messageOf(error) }, "not watched; reload with SIGHUP");
      try {
        const onChange = (_: string, name: string | null) => PLAYBOOK_FILE.test(name ?? "") && reloadSoon();
        if (!watchers.has(folder)) watchers.set(folder, watch(folder, { signal }, onChange).on("error", warn));
      } catch (error) {
        warn(error);
      }
    }
  }

  watchFolders();
  process.on("SIGHUP", reloadSoon);
}
