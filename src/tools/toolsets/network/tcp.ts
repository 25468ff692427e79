import { once } from "node:events";
import { connect } from "node:net";
import { type BuiltIn, type BuiltInCall, CommandFailed, CouldNotSee } from "../built-in.ts";
import { type Endpoint, faultOf, PATIENT_WITH_EACH_ADDRESS, patienceMs, unreachable } from "./faults.ts";

export const commands = {
  async connect(call, address) {
    const [, name, ipv6, port] = address.match(/^(?:([\p{L}\d_.-]+)|\[([\da-f:.]+)\]):(\d{1,5})$/iu) ?? [];
    const host = name ?? ipv6;
    if (!host) throw new CouldNotSee(`"${address}" is not a host and a port. Write it like db.example.com:5432.`);
    const seconds = await (call.command.ssh ? connectOverSsh : connectHere)(call, { host, port: Number(port) });
    return [seconds.toFixed(6)];
  },
} satisfies Record<string, BuiltIn>;

async function connectHere({ command, signal }: BuiltInCall, endpoint: Endpoint): Promise<number> {
  const startedAt = performance.now();
  const socket = connect({ ...endpoint, ...PATIENT_WITH_EACH_ADDRESS, timeout: patienceMs(command) });
  socket.on("timeout", () => socket.destroy(unreachable(endpoint, `no answer in ${patienceMs(command) / 1000} s`)));
  try {
    await once(socket, "connect", { signal });
    return (performance.now() - startedAt) / 1000;
  } catch (error) {
    throw faultOf(error, endpoint);
  } finally {
    socket.destroy();
  }
}

/** Of the programs that a host is likely to have, only bash can connect and send nothing. */
async function connectOverSsh(call: BuiltInCall, endpoint: Endpoint): Promise<number> {
  const script = 'TIMEFORMAT=%3R; exec 4>&2; { time true 2>&4 3<>"/dev/tcp/$1/$2"; } 2>&1';
  try {
    const seconds = await call.run(["bash", "-c", script, "bash", endpoint.host, String(endpoint.port)]);
    return Number(seconds.replace(",", "."));
  } catch (error) {
    if (!(error instanceof CommandFailed)) throw error;
    throw unreachable(endpoint, error.message.split("\n")[0]?.split(": ").at(-1) ?? "");
  }
}
