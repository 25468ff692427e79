/** A chat or webhook entry of a playbook's `notify`, as written: `${{ env.NAME }}` is filled only when sending. */
export interface Sink {
  kind: "slack" | "feishu" | "dingtalk" | "webhook";
  url: string;
  secret?: string;
}

export type ResolvedSink = { url: URL; secret?: string } | { problem: string };

const VARIABLE = /\$\{\{\s*env\.(\w+)\s*\}\}/g;

export function resolveSink(sink: Sink, env: NodeJS.ProcessEnv): ResolvedSink {
  const names = [...`${sink.url} ${sink.secret}`.matchAll(VARIABLE)].map(([, name = ""]) => name);
  const unset = names.find((name) => !env[name]?.trim());
  if (unset) return { problem: `${unset} is not set, and the ${sink.kind} sink needs it. Set it in the environment.` };
  const url = fill(sink.url, env);
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    return { problem: `The ${sink.kind} sink's url is not an http or https address. Check ${names[0] ?? "it"}.` };
  }
  return { url: new URL(url), secret: sink.secret && fill(sink.secret, env) };
}

/** Values for the redactor: a webhook's URL is a credential. */
export function secretsOf(sink: Sink, env: NodeJS.ProcessEnv): string[] {
  return [sink.url, sink.secret ?? ""].map((value) => fill(value, env)).filter(Boolean);
}

function fill(template: string, env: NodeJS.ProcessEnv): string {
  return template.replace(VARIABLE, (_, name) => env[name]?.trim() ?? "");
}
