import picomatch from "picomatch";

/** Folders that no path slot may enter. The files toolset leaves the same ones out of its search. */
export const SECRET_FOLDERS = [".git", ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker"];

/** Names that no path slot may take. `npm run generate` writes them out for grep and git too. */
export const SECRET_FILES = [
  ...[".env.*", ".env-*", ".env_*", ".env", "*.env", ".envrc"],
  ...["*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.tfstate", "*.tfvars"],
  ...["id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "ssh_host_*_key"],
  ...[".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".htpasswd"],
  ...["credentials.json", "credentials.toml", "gha-creds-*.json", "kubeconfig"],
];

const HARMLESS = /^\.env\.(example|sample|template|dist)$|\.pub$/;

/** Case is ignored, as some file systems ignore it. */
export function isSecret(path: string): boolean {
  const steps = path.toLowerCase().split("/");
  const name = steps.at(-1) ?? "";
  if (steps.some((step) => SECRET_FOLDERS.includes(step))) return true;
  return !HARMLESS.test(name) && picomatch.isMatch(name, SECRET_FILES, { dot: true });
}
