import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, it } from "vitest";
import { createRedactor } from "../../src/core/evidence/redact.ts";
import { logSource } from "../../src/logs/lines.ts";

const redact = createRedactor({});

/** Made at run time, so that no scanner takes this file for a leak. */
function random(length, encoding = "base64") {
  const hash = createHash("shake256", { outputLength: 2 * length }).update(String(length));
  return `7a3b${hash.digest(encoding).replace(/\W/g, "")}`.slice(0, length);
}

function expectHidden(form, secrets) {
  for (const secret of secrets) expect(redact(form.replace("§", () => secret))).toBe(form.replace("§", "[redacted]"));
}

it.each([
  ...["DB_PASSWORD=§", "DB_PASSWORD_PROD=§", "DB_PASSWORD_2=§", "RABBITMQ_DEFAULT_PASS=§", "MYSQL_PWD=§", "ADMIN_PW=§"],
  ...["STRIPE_KEY=§", "STRIPE_KEY_LIVE=§", "SECRET_KEY_BASE=§", "API_TOKEN_ACME=§", "AUTH_SALT=§", "AZURE_PAT=§"],
  ...['declare -x SIGNING_KEY="§"', '$env:API_KEY = "§"', 'os.environ["API_KEY"] = "§"', "ENV API_KEY §"],
  ...["define('DB_PASSWORD', '§');", 'password := "§"', "-Dspring.datasource.password=§", "      DB_PASSWORD:  §"],
  ...['{"dbPasswordProd":"§"}', "    client-key-data: §", "encryptionKey: §", "//registry.example.com/:_authToken=§"],
  ...['{"name":"DB_PASSWORD","value":"§"}', '{"value":"§","name":"DB_PASSWORD"}', "- name: API_KEY\n  value: §\n"],
  '{\n  "name": "DB_PASSWORD",\n  "value": "§"\n}',
  '"{\\"name\\":\\"DB_PASSWORD\\",\\"value\\":\\"§\\"}"',
  '{"Name": "/shop/db/password", "Type": "SecureString", "Value": "§"}',
  "ParameterKey=DbPassword,ParameterValue=§",
  '<add key="ClearTextPassword" value="§" />',
  "password: |\n  §\nuser: a",
  "apiVersion: v1\ndata:\n  anything: §\nkind: Secret\n---\nkind: ConfigMap\ndata:\n  anything: shown\n",
  '{"apiVersion":"v1","data":{"anything":"§"},"kind":"Secret"}',
  ...["machine example.com login ann password §", "machine example.com\n  login ann\n  password §\n"],
  ...["db.example.com:5432:shop:ann:§", "requirepass §", "aws configure set aws_secret_access_key §"],
  ...["postgres://ann:§@db/shop", "redis://:§@cache", "ann:§@tcp(db:3306)/shop", "Server=a;PWD=§;Database=b"],
  ...["docker login -u ann -p § registry", "docker login -u ann \\\n  -p '§'", "az login -u ann -p §"],
  ...["echo § | docker login --password-stdin", "redis-cli -h cache -a § ping", "mongosh -u ann -p §"],
  ...["sqlcmd -U sa -P §", "ldapsearch -x -w §", "sshpass -p § ssh db", "smbclient -U ann%§ //a/b"],
  ...["curl -su ann:§ https://a.example.com", "openssl rsa -passin pass:§", "keytool -storepass § -list"],
  ...["htpasswd -bc users ann §", '["app", "--db-password", "§"]', "Ocp-Apim-Subscription-Key: §"],
])("hides any password in %j", (form) => {
  expectHidden(form, ["plumorchard", "Plum0rchard!7", "$x7Kq9plum", "*x7Kq9plum", "%x7Kq(9plum", random(40)]);
});

it.each([
  ...["https://§@github.com/a/b", "https://§:@a.example.com", "https://a.example.com/?key=§&page=2", "stripe_key: §"],
  ...["https://discord.com/api/webhooks/§", "https://api.telegram.org/bot§", "https://hc-ping.com/§"],
  ...["https://a.webhook.office.com/webhookb2/§", "https://hooks.slack.com/triggers/§", '"auth": "§"'],
  ...["Authorization: §", "Proxy-Authorization: Negotiate §", '{"Authorization":["ApiKey §"]}', "PRIVATE-TOKEN: §"],
  ...["> X-Vault-Token: §", "JSESSIONID=§", "vault login §", "password    §", "invalid token: § was sent"],
])("hides a random value in %j", (form) => {
  expectHidden(form, [random(24), random(32, "hex"), random(500)]);
});

it.each([
  ["Cookie: §\r\nHost: a", "theme=dark; sid=plum"],
  ["< set-cookie: §", 'sid="plum"; Path=/'],
  ['{"cookie":"§","host":"a"}', "sid=cGx1bQ=="],
  ["curl -H 'Cookie: §' https://a.example.com", "sid=plum"],
  ['{"auths":{"a":{"auth":"§"}}}', btoa("user:pass")],
  ["client-key-data: §", random(3000)],
  ["DB_PASSWORD=§", "pl;um,or&ch<ard"],
  ["DB_PASSWORD=§", "pl\"um'or\\chard"],
  ['password="§', "plumorchard"],
  ["postgres://ann:§@db/shop", "pl@um"],
  ["root:$§:19000:0", `6$salt$${random(60)}`],
])("hides the whole value in %j", (form, secret) => {
  expectHidden(form, [secret]);
});

it.each([
  ...["DB_PASSWORD=§\nHOME=/root", "db:\n  password: §\n  user: ann", "spring.datasource.password = §\r\n"],
  ...["Server=a;Password=§;Encrypt=True", 'Environment="SMTP_PASS=§"', "app.yml:12:  passphrase: § # old"],
  ...["2026-01-05T10:00:00.1Z   JWT_SECRET: §", 'psk="§"'],
])("hides a password of several words in %j", (form) => {
  expectHidden(form, ["correct horse battery staple", "my 2nd plum!"]);
});

it.each([
  ...["PGPASSWORD=§ psql -h db", "PGPASSWORD=§ ./migrate up", "password=§ user=ann", "saw password=§ and went on"],
  ...["sqlplus ann/§", "rabbitmqctl add_user ann §", 'echo "§" | sudo chpasswd', " DB_PASSWORD | §"],
  ...["DB_PASSWORD：§", 'proxy_set_header Authorization "Basic §";', "Unseal Key 1: §"],
])("hides one word, and no more, in %j", (form) => {
  expectHidden(form, [random(24)]);
});

it.each(["glcbt-64_", "gldt-", "whsec_", "GOCSPX-", "hvb.", "dp.st.", "sha256~", "abc8Q~", "123456789:AA"])(
  "hides a token that starts with %s",
  (prefix) => expectHidden("got § back", [prefix + random(40)]),
);

it.each([
  ...["PWD=/home/ann", "PASS: test_cart", "TOKEN_TYPE=refreshing", "PASSWORD_MIN_LENGTH=128", "SSH_KEY=~/.ssh/id"],
  ...["CACHE_KEY=linux-node-20", `key: Linux-node-${random(40, "hex")}`, 'sort_key="created_at"', "KeyError: 'name'"],
  ...["DB_PASSWORD=$password", "DB_PASSWORD=%DB_PASSWORD%", "password: <your password>", "token: {{ token }}"],
  ...["password = (sensitive value)", "password_reset: welcome", 'fields = ["password", "username"]'],
  ...["token.go:12: undefined", "key = sha256(name)", '"secretName": "shop-database"', "auth: kerberos"],
  ...['{"name":"LOG_LEVEL","value":"verbose"}', "- value: verbose\n- name: DB_PASSWORD", "run: |\n  make"],
  "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password\n      name: shop",
  ...["ssh://git@github.com/a/b", "http://localhost:4873/@acme/shop", "Authorization: required", "cookie: not set"],
  ...["docker run -p 8080:80 shop", "docker login && mkdir -p build", "docker login -p $PASSWORD", "mkdir -p build"],
  ...["sshpass -f file ssh -p 2222 db", "login failed: password mismatch", "Token refreshed", "Signature: ok"],
  ...["password: must be at least 8 characters", "Password: authentication failed for ann", "echo $PASSWORD | base64"],
  "rabbit_password: 0 unresolved calls",
])("keeps %j", (text) => {
  expect(redact(text)).toBe(text);
});

it("keeps the lines of any text, and changes nothing a second time", () => {
  const words = ["password", "API_KEY", "name", "value", "Cookie", "docker login", " -p ", "https://", "Plum0rchard"];
  const piece = fc.constantFrom(...words, "=", ": ", '"', "'", "\n", " ", "--", "\\", "|", "@", ",");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
      const once = redact(pieces.join(""));
      expect(once.split("\n")).toHaveLength(pieces.join("").split("\n").length);
      expect(redact(once)).toBe(once);
    }),
    { numRuns: 3000, seed: 1 },
  );
});

it("hides a value that is on the line after its name, wherever a stream is divided", async () => {
  const log = "env:\n- name: DB_PASSWORD\n  value: plumorchard\nlast";
  for (let at = 0; at < log.length; at++) {
    const source = logSource("log", () => [log.slice(0, at), log.slice(at)], redact);
    const lines = [];
    for await (const batch of source.read()) lines.push(...batch.map(({ text }) => text));
    expect(lines.join("\n")).toBe(log.replace("plumorchard", "[redacted]"));
  }
});
