import type { RunContext } from "../core/run/context.ts";
import type { Command } from "../playbook/playbook.ts";
import { capturedOutput, captureText } from "./capture.ts";
import type { Launched } from "./launch.ts";

/** In a rehearsal, the result that a call's sample stands for. A call with none prints nothing. */
export function sampleResult({ samples = {}, redact }: RunContext, command: Command, values: object): Launched {
  const defaults = Object.entries(command.params).map(([slot, { value, default: usual }]) => [slot, value ?? usual]);
  const given = { ...Object.fromEntries(defaults), ...values };
  const sample = (Object.hasOwn(samples, command.name) ? samples[command.name] : [])?.find((each) =>
    Object.entries(each.with).every(([slot, value]) => String(given[slot]) === value),
  );
  const { stdout = "", stderr = "", exit_code: exitCode = 0 } = sample ?? {};
  return {
    status: !sample || command.ok.includes(exitCode) ? "ok" : "failed",
    exitCode,
    ...capturedOutput(captureText(stdout, redact, command.maxBytes), captureText(stderr, redact)),
    durationMs: 0,
  };
}
