import { Document, isScalar, visit } from "yaml";
import { deriveRecipes } from "./recipes/from-workflows.ts";

const HEADER = `# Agent-Reach reads this file from the default branch. Check it with \`agent-reach validate\`.
#
# A recipe under \`fix:\` is one job's own steps, with which a patch is proven in a sandbox. For a job with none, your
# CI judges the patch. \`agent-reach doctor\` says which is which, and when a job has changed. A patch may change only
# \`paths\`, and never the check itself; add \`dependencies: true\` to let it change versions too.
`;

const EXAMPLE = `# fix:
#   test:
#     setup: [{ run: make deps }]
#     verify: [{ run: make test }]
#     paths: ["src/**"]
`;

/** With the names of its recipes, and a sentence for each job that has none. */
export async function starterPlaybook(
  root: string,
): Promise<{ text: string; recipes: string[]; untranslated: string[] }> {
  const { recipes, leftToCi } = await deriveRecipes(root);
  return { text: render(recipes), recipes: Object.keys(recipes), untranslated: leftToCi };
}

function render(fix: object): string {
  const hasRecipes = Object.keys(fix).length > 0;
  const head = { version: 1, description: "How this repository's checks are run and mended" };
  const document = new Document(hasRecipes ? { ...head, fix } : head, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every((item) => isScalar(item) && !String(item.value).includes("\n"));
    },
  });
  const text = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  return `${HEADER}${text}${hasRecipes ? "" : EXAMPLE}`;
}
