import type { Format } from "../format.ts";
import { preCommit } from "./repository/pre-commit.ts";
import * as tools from "./tools.ts";

const TOOLS = Object.values(tools).flat();

export const FORMATS: Format[] = [...TOOLS, preCommit(TOOLS)];
