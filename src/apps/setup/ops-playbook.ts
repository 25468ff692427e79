import { UsageError } from "../../core/errors.ts";
import { oneLine } from "../../core/report/inert.ts";
import { webAddress } from "../../core/report/web-address.ts";

/** A playbook that watches web addresses and tells Slack. With none given, it watches PATROL_URL. */
export function opsPlaybook(urls: string[]): string {
  const names = new Set<string>();
  const addresses = [...new Set(urls.map(addressOf))];
  const targets = addresses.map((url) => {
    const { host, pathname } = new URL(url);
    const isShared = addresses.some((other) => other !== url && new URL(other).host === host);
    const place = (isShared ? host + pathname : host).replace(/^\W+|[^\w.:/-]|\/$/g, "").slice(0, 90);
    const name = names.has(place) ? `${place}-${names.size + 1}` : place;
    names.add(name);
    return `  - { name: ${JSON.stringify(name)}, url: ${JSON.stringify(url)} }`;
  });
  return `description: Whether our sites answer
# Others to extend: linux-host, postgres-server, kubernetes-workloads and tls-certificate.
extends: http-endpoint
targets:
${targets.join("\n") || '  - { name: site, url: "${{ env.PATROL_URL }}" }'}
checks:
  status: { severity: critical }
notify:
  - slack: { url: "\${{ env.SLACK_WEBHOOK_URL }}" }
  # - pagerduty: { key: "\${{ env.PAGERDUTY_KEY }}", when: { severity: critical } }
`;
}

function addressOf(given: string): string {
  const url = webAddress(given);
  if (url && !url.includes("${{")) return url;
  const shown = oneLine(given.replace(/^([^/]*)\/\/.*@/, "$1//"), 80);
  throw new UsageError(
    `--ops cannot watch "${shown}". Give an address like https://shop.example.com, with no password.`,
  );
}
