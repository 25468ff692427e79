const VARIABLE = /\$\{\{\s*env\.(\w+)\s*\}\}/g;

/** The names in each `${{ env.NAME }}`. */
export function variablesIn(template: string): string[] {
  return [...template.matchAll(VARIABLE)].map(([, name = ""]) => name);
}

export function firstUnset(template: string, env: NodeJS.ProcessEnv): string | undefined {
  return variablesIn(template).find((name) => !env[name]?.trim());
}

/** A value that was read from a file often ends with a line break, which no address or key has. */
export function fillVariables(template: string, env: NodeJS.ProcessEnv): string {
  return template.replace(VARIABLE, (_, name) => env[name]?.trim() ?? "");
}
