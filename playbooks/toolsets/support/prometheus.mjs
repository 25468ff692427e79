// Asks Prometheus and prints a series a line, since its JSON is one long line that cannot be quoted in part.
const POINTS = 20;
const [question, ...values] = process.argv.slice(2);

try {
  for (const line of await { value, query, history, metrics, alerts, down }[question](...values)) console.log(line);
} catch (error) {
  console.error(`Prometheus: ${error.cause?.message || error.cause?.code || error.message}`);
  process.exitCode = 1;
}

async function value(query) {
  return (await seriesOf(query)).map((series) => series.value[1]);
}

async function query(query) {
  const lines = (await seriesOf(query)).map((series) => `${nameOf(series.metric)} ${series.value[1]}`);
  return lines.length > 0 ? lines : ["No series matches."];
}

async function history(query, minutes) {
  const end = Date.now() / 1000;
  const { result } = await ask("query_range", { query, start: end - minutes * 60, end, step: (minutes * 60) / POINTS });
  const point = ([time, value]) => `  ${new Date(time * 1000).toISOString().slice(0, 19)}Z ${value}`;
  return result.length > 0
    ? result.flatMap((series) => [nameOf(series.metric), ...series.values.map(point)])
    : ["No series matches."];
}

async function metrics(text) {
  return (await ask("label/__name__/values")).filter((name) => name.includes(text));
}

async function alerts() {
  return (await ask("alerts")).alerts.map((alert) => `${alert.state} since ${alert.activeAt} ${nameOf(alert.labels)}`);
}

async function down() {
  const { activeTargets } = await ask("targets", { state: "active" });
  return activeTargets
    .filter(({ health }) => health === "down")
    .map((target) => `${nameOf(target.labels)} ${target.lastError}`);
}

async function seriesOf(query) {
  const { resultType, result } = await ask("query", { query });
  if (resultType === "matrix") throw new Error("the query gives a range. Wrap it in a function such as rate().");
  return resultType === "vector" ? result : [{ metric: {}, value: result }];
}

function nameOf({ __name__ = "", ...labels }) {
  const pairs = Object.entries(labels).map(([label, text]) => `${label}=${JSON.stringify(text)}`);
  return `${__name__}{${pairs.join(", ")}}`;
}

async function ask(path, parameters = {}) {
  const { PROMETHEUS_URL: base, PROMETHEUS_TOKEN: token } = process.env;
  if (!base) throw new Error("no server is named. Set PROMETHEUS_URL, or the toolset's url.");
  const response = await fetch(`${base.replace(/\/$/, "")}/api/v1/${path}?${new URLSearchParams(parameters)}`, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
    redirect: "error",
  });
  const { data, error } = await response.json().catch(() => ({}));
  if (!data) throw new Error(error ?? `it answered with status ${response.status} and no data.`);
  return data;
}
