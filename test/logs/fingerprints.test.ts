import { expect, it } from "vitest";
import { groupFailures } from "../../src/logs/group.ts";
import released from "../fixtures/release-d15a2a9/fingerprints.json" with { type: "json" };
import { ROOT } from "../support/cli.ts";
import { analyseFile } from "../support/samples.ts";

/**
 * Samples that are read better than d15a2a9 read them, and how. Their issues are still found, but that takes more
 * requests, so a fingerprint should not change by accident.
 */
const IMPROVED = {
  "github-actions/written-service.log": "It gives the container's own error, and not only that it did not start.",
  "go-test/in-folder.log": "After a `cd` too, a test is known by its package, so that namesakes stay apart.",
};

async function fingerprintsOf(sample) {
  const { failures } = await analyseFile(`${ROOT}test/fixtures/formats/${sample}`);
  const retried = failures.filter(({ passedOnRetry }) => passedOnRetry);
  const lasting = failures.filter(({ passedOnRetry }) => !passedOnRetry);
  return [...groupFailures(lasting), ...groupFailures(retried)].map(({ fingerprint }) => fingerprint);
}

it("gives each sample the fingerprints that d15a2a9 gave it", async () => {
  const changed = [];
  for (const [sample, fingerprints] of Object.entries(released)) {
    const today = await fingerprintsOf(sample);
    if (today.sort().join(" ") !== fingerprints.split(" ").sort().join(" ")) changed.push(sample);
  }
  expect(changed).toEqual(Object.keys(IMPROVED).sort());
});
