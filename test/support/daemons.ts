import { once } from "node:events";
import { chmodSync, chownSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import { onTestFinished } from "vitest";
import { scratch } from "./scratch.ts";
import { eventually } from "./serve.ts";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a server, waits until `isReady`, and ends it with the test. */
export async function daemon(program, args, { isReady, signal = "SIGKILL", ...options }) {
  const child = execa(program, args, { reject: false, ...options });
  async function stop() {
    child.kill(signal);
    await child;
  }
  onTestFinished(stop);
  const ended = child.then(({ message }) => Promise.reject(new Error(`${program} ended early: ${message}`)));
  await Promise.race([ended, eventually(() => isReady().catch(() => false), 120_000)]);
  return stop;
}

const answers = (url) => async () => (await fetch(url)).ok;

/** PostgreSQL and PgBouncer refuse to run as root. Gives the options that start them as the owner of `folder`. */
function ownerOf(folder) {
  if (process.getuid() !== 0) return {};
  const id = (flag) => Number(execaSync("id", [flag, "postgres"]).stdout);
  const user = { uid: id("-u"), gid: id("-g") };
  chownSync(folder, user.uid, user.gid);
  return user;
}

/**
 * With `tls`, it takes only encrypted connections. Its certificate is its own issuer, and names only "localhost".
 * With `standbyOf`, it follows that server through the slot `standby`.
 */
export async function startPostgres({ tls = false, standbyOf } = {}) {
  const bin = join("/usr/lib/postgresql", readdirSync("/usr/lib/postgresql").at(-1), "bin");
  const [cwd, port] = [scratch(), await freePort()];
  const user = ownerOf(cwd);
  const [maker, ...flags] = standbyOf
    ? ["pg_basebackup", "-d", standbyOf.url, "-RC", "--slot=standby", "--checkpoint=fast"]
    : ["initdb", "-A", "trust", "-U", "postgres"];
  await execa(join(bin, maker), [...flags, "--no-sync", "-D", "data"], { cwd, ...user });
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  const sql = async (text) => (await execa("psql", ["-XAtc", text, url])).stdout;
  const args = ["-D", "data", "-h", "127.0.0.1", "-p", String(port), "-k", ""];
  const certificate = join(cwd, "data/server.crt");
  if (tls) {
    const request = ["req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj", "/CN=localhost"];
    await execa("openssl", [...request, "-keyout", "data/server.key", "-out", certificate], { cwd, ...user });
    writeFileSync(join(cwd, "data/pg_hba.conf"), "hostssl all all 127.0.0.1/32 trust\n");
    args.push("-l");
  }
  const start = () =>
    daemon(join(bin, "postgres"), args, { cwd, ...user, signal: "SIGQUIT", isReady: () => sql("select 1") });
  let stop = await start();
  return {
    ...{ url, port, sql, certificate },
    env: { PGHOST: "127.0.0.1", PGPORT: String(port), PGUSER: "postgres", PGDATABASE: "postgres" },
    stop: () => stop(),
    /** As after a crash: with no checkpoint, and no word to its clients. */
    async restart() {
      await stop();
      stop = await start();
    },
  };
}

/** Gives its address. It hands each transaction to the next of its connections, so that nothing works by luck. */
export async function startPgBouncer(database, poolMode) {
  const port = await freePort();
  const settings = `listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = ${poolMode}
server_round_robin = 1`;
  const target = `postgres = host=127.0.0.1 port=${database.port} user=postgres`;
  const cwd = scratch({ "pgbouncer.ini": `[databases]\n${target}\n[pgbouncer]\n${settings}\n` });
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  const isReady = () => execa("psql", ["-XAtc", "select 1", url]);
  await daemon("/usr/sbin/pgbouncer", ["pgbouncer.ini"], { cwd, ...ownerOf(cwd), isReady });
  return url;
}

/** `config` and `rules` are laid out as Prometheus's own files are. */
export async function startPrometheus(config, rules = [], port?) {
  return (await runPrometheus(config, rules, port)).url;
}

/** It repeats its alerts each second, so that they expire a few seconds after `kill`. */
export async function runPrometheus(config, rules, port?) {
  const global = { scrape_interval: "500ms", evaluation_interval: "500ms" };
  const cwd = scratch({
    "prometheus.yml": JSON.stringify({ global, rule_files: ["rules.yml"], ...config }),
    "rules.yml": JSON.stringify({ groups: [{ name: "all", rules }] }),
  });
  const address = `127.0.0.1:${port ?? (await freePort())}`;
  const args = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", `--web.listen-address=${address}`];
  const isReady = answers(`http://${address}/-/ready`);
  const kill = await daemon("prometheus", [...args, "--rules.alert.resend-delay=1s"], { cwd, isReady });
  return { url: `http://${address}`, kill };
}

export async function startAlertmanager(webhook, routing = {}) {
  const route = {
    receiver: "agent-reach",
    group_by: ["alertname"],
    group_wait: "0s",
    group_interval: "1s",
    ...routing,
  };
  const cwd = scratch({
    "am.yml": JSON.stringify({ route, receivers: [{ name: "agent-reach", webhook_configs: [webhook] }] }),
  });
  const address = `127.0.0.1:${await freePort()}`;
  const args = [
    "--config.file=am.yml",
    "--storage.path=data",
    `--web.listen-address=${address}`,
    "--cluster.listen-address=",
  ];
  await daemon("prometheus-alertmanager", args, { cwd, isReady: answers(`http://${address}/-/ready`) });
  return address;
}

/**
 * An sshd that lets this account in with a key made for the test. It has mounts of its own, and `prepare` is a script that
 * may change them, so that its files can differ from ours.
 */
export async function startSshd(prepare = ":", extraSettings = {}) {
  const [cwd, port] = [scratch(), await freePort()];
  for (const key of ["host", "client"]) await execa("ssh-keygen", ["-qt", "ed25519", "-N", "", "-f", key], { cwd });
  const settings = {
    ...{ ListenAddress: `127.0.0.1:${port}`, HostKey: join(cwd, "host"), PidFile: "none", StrictModes: "no" },
    ...{ AuthorizedKeysFile: join(cwd, "client.pub"), PasswordAuthentication: "no", SetEnv: `HOME=${cwd}` },
    ...extraSettings,
  };
  const lines = (pairs) => Object.entries(pairs).map(([name, value]) => `${name} ${value}\n`);
  const write = (name, text) => writeFileSync(join(cwd, name), text);
  write("sshd_config", lines(settings).join(""));
  write("known_hosts", `[127.0.0.1]:${port} ${readFileSync(join(cwd, "host.pub"))}`);
  const client = { IdentityFile: join(cwd, "client"), IdentitiesOnly: "yes", IdentityAgent: "none" };
  write("config", lines({ ...client, UserKnownHostsFile: join(cwd, "known_hosts") }).join(""));
  mkdirSync("/run/sshd", { recursive: true });

  const log = () => readFileSync(join(cwd, "log"), "utf8");
  const start = `${prepare} && exec /usr/sbin/sshd -D -f sshd_config -E "$PWD/log"`;
  // A session outlives the sshd that began it, and would hold its pipes open.
  const isReady = async () => log().includes("listening");
  await daemon("unshare", ["-m", "sh", "-c", start], { cwd, stdio: "ignore", isReady });
  return {
    target: { ssh: `${userInfo().username}@127.0.0.1:${port}`, ssh_config: join(cwd, "config") },
    logins: () => log().match(/Accepted publickey/g)?.length ?? 0,
    restrictKey: (options) => write("client.pub", `${options} ${readFileSync(join(cwd, "client.pub"))}`),
    replaceHostKey: () => write("known_hosts", `[127.0.0.1]:${port} ${readFileSync(join(cwd, "client.pub"))}`),
    forgetHostKey: () => write("known_hosts", ""),
  };
}

/** An API server with no nodes and no controllers. The account `reader` may do only what a test grants it. */
export async function startKubernetes(extraFlags = {}) {
  const cwd = scratch({ "tokens.csv": "admin-token,admin,1,system:masters\nreader-token,reader,2\n" });
  const [etcd, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const urls = ["--listen-client-urls", etcd, "--advertise-client-urls", etcd, "--listen-peer-urls", peer];
  await daemon("etcd", ["--data-dir", "etcd", ...urls], { cwd, isReady: answers(`${etcd}/health`) });
  await execa("openssl", ["genrsa", "-out", "sa.key", "2048"], { cwd });

  const port = await freePort();
  const server = `https://127.0.0.1:${port}`;
  function configOf(user) {
    const file = join(cwd, `${user}.yml`);
    const config = {
      ...{ apiVersion: "v1", kind: "Config", "current-context": "test" },
      clusters: [{ name: "test", cluster: { server, "insecure-skip-tls-verify": true } }],
      users: [{ name: user, user: { token: `${user}-token` } }],
      contexts: [{ name: "test", context: { cluster: "test", user } }],
    };
    writeFileSync(file, JSON.stringify(config));
    chmodSync(file, 0o600);
    return file;
  }
  // Written once: a kubectl that meets a half-written file falls back to localhost:8080.
  const configs = { admin: configOf("admin"), reader: configOf("reader") };
  const kubectl = (args, input?, user = "admin") =>
    execa("kubectl", args, { env: { KUBECONFIG: configs[user], HOME: cwd }, input: input && JSON.stringify(input) });
  const flags = {
    ...{ "etcd-servers": etcd, "bind-address": "127.0.0.1", "advertise-address": "127.0.0.1", "secure-port": port },
    ...{ "endpoint-reconciler-type": "none", "cert-dir": "certs", "token-auth-file": "tokens.csv" },
    ...{ "authorization-mode": "RBAC", "disable-admission-plugins": "ServiceAccount" },
    ...{ "service-account-key-file": "sa.key", "service-account-signing-key-file": "sa.key" },
    ...{ "service-account-issuer": server, "service-cluster-ip-range": "10.0.0.0/24" },
    ...extraFlags,
  };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  // The roles that let any account discover the API are made some time after the server first answers.
  const isReady = () => kubectl(["get", "namespace", "default"]).then(() => kubectl(["get", "--raw", "/readyz"]));
  await daemon("kube-apiserver", args, { cwd, isReady });
  return { kubectl, server, readerConfig: configs.reader, adminConfig: configs.admin };
}

/** A reverse proxy for `upstream`. `logs` is the folder of its error.log. */
export async function startNginx(upstream) {
  const address = `127.0.0.1:${await freePort()}`;
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path temp;`);
  const server = `server { listen ${address}; location / { proxy_pass http://${upstream}; } }`;
  const config = `daemon off; master_process off; pid pid; error_log error.log; events {} http { access_log off; ${folders.join(" ")} ${server} }`;
  const logs = scratch({ "nginx.conf": config });
  const url = `http://${address}/`;
  await daemon("/usr/sbin/nginx", ["-p", logs, "-c", "nginx.conf", "-e", "error.log"], { isReady: answers(url) });
  return { url, logs };
}
