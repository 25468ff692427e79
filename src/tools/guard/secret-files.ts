export { isSecret } from "../../playbook/guard/secret-files.ts";
