// A month in a model repository. The model knows which change made each bug, and imports nothing of the product.
import { errorOf, execute, JOBS, OUTAGE_LOG, POLICY_LOG } from "./project.ts";

const TESTS = JOBS.flatMap(({ tests }) => tests);

/**
 * Plays the month on `site`, which stores commits and runs and gives the product's verdicts. Gives each failure with its
 * truth, its verdict, and whether earlier runs had shown enough to know it.
 */
export async function liveMonth(seed, site, { steps = 90 } = {}) {
  const random = randomFrom(seed);
  const chance = (share) => random() < share;
  const pick = (items) => items[Math.floor(random() * items.length)];
  const habits = {
    testsMain: chance(0.85),
    filtersPaths: chance(0.6),
    stopsAtFirst: chance(0.2),
    hasQueue: chance(0.25),
    cancels: pick([0.05, 0.2, 0.35]),
  };
  const flakes = new Map(
    ["value", "value", "slow"].map((kind) => [
      pick(TESTS.filter(({ job }) => job.tool !== "tsc")),
      { kind, rate: pick([0.03, 0.08, 0.15]) },
    ]),
  );
  const month = { failures: [], closedEarly: [], closed: 0, requests: [], merges: [], breakages: [] };
  // What anyone who had read every log so far would know.
  const seen = { passes: new Set(), bugs: new Map(), flakes: new Set() };
  const fixed = [];
  /** The commit that brought each bug to main, until a run of main shows that bug. */
  const culprits = new Map();
  let [pulls, lastNumber, outageLeft] = [[], 0, 0];
  let main = commitOn({ bugs: [], versions: {} }, { files: ["README.md"] }, "main");

  function commitOn(parent, edit, branch) {
    return { ...applied(parent, [edit]), sha: site.commit({ parent: parent.sha, files: edit.files, branch }) };
  }

  /** `versions` tells whether two trees have the same code for a job. */
  function applied(tree, edits) {
    let { bugs, versions } = tree;
    for (const edit of edits) {
      edit.id ??= ++lastNumber;
      bugs = [...bugs, ...(edit.adds ?? [])].filter((bug) => !edit.removes?.includes(bug));
      for (const [folder] of edit.files.map((path) => path.split("/")))
        versions = { ...versions, [folder]: `${versions[folder]} ${edit.id}` };
    }
    return { bugs, versions };
  }

  /** A bug often lies in shared code, far from the test that finds it. Some bring back one that was reverted. */
  function newEdit(bugRate) {
    if (chance(0.15)) return { files: [pick(["README.md", "docs/guide.md"])] };
    const isBug = chance(bugRate);
    const again = isBug && chance(0.15) ? pick(fixed) : undefined;
    const test = again?.test ?? (isBug && chance(0.2) ? pick([...flakes.keys()]) : pick(TESTS));
    const files = [chance(0.6) ? test.source : `${test.job.name}/shared${pick([1, 2, 3])}.txt`];
    if (chance(0.2)) files.push(test.file);
    if (chance(0.2)) files.push(pick(TESTS).source);
    if (!isBug || [main, ...pulls.map(({ head }) => head)].some(({ bugs }) => bugs.some((bug) => bug.test === test)))
      return { files };
    // A bug that reads just like its test's flake can be told from it only where the change edits that test.
    const kind =
      flakes.get(test)?.kind === "value" && !files.includes(test.file) ? "crash" : pick(["value", "value", "crash"]);
    const error = again && !flakes.has(test) ? again.error : errorOf(test.job.tool, kind, pick([1, 2, 3, 4, 5, 6]));
    return { files, adds: [{ test, error, leg: chance(0.2) ? pick(test.job.legs) : undefined }] };
  }

  function runJob(job, leg, tree) {
    const name = job.name + leg;
    if (outageLeft > 0 && chance(0.5))
      return {
        name,
        job,
        leg,
        conclusion: "failure",
        step: "Install",
        log: OUTAGE_LOG,
        faults: [{ truth: "infrastructure" }],
      };
    const faults = new Map();
    for (const [test, { kind, rate }] of flakes) {
      if (test.job === job && chance(rate))
        faults.set(test, { test, truth: "flaky", error: errorOf(job.tool, kind, pick([96, 97, 98, 99])) });
    }
    for (const bug of tree.bugs) {
      if (bug.test.job === job && (bug.leg ?? leg) === leg)
        faults.set(bug.test, { test: bug.test, bug, error: bug.error });
    }
    const { ran, log } = execute(job, new Map([...faults].map(([test, { error }]) => [test, error])), habits);
    const shown = [...faults.values()].filter(({ test }) => ran.includes(test));
    const passed = ran.filter((test) => !faults.has(test));
    return { name, job, leg, conclusion: shown.length > 0 ? "failure" : "success", log, faults: shown, passed };
  }

  /** Tests `edits` on top of `base`, and perhaps reruns what failed. Gives whether it ended green. */
  async function runCi({ base, edits, pull, ...where }) {
    const tree = applied(base, edits);
    const files = edits.flatMap((edit) => edit.files);
    const isWanted = ({ name }) => !habits.filtersPaths || files.some((path) => path.startsWith(`${name}/`));
    if (!JOBS.some(isWanted)) return true;
    const isCancelled = where.event !== "merge_group" && chance(pull ? 0.08 : habits.cancels);
    let jobs = JOBS.flatMap((job) => {
      if (!isWanted(job)) return { name: job.name, conclusion: "skipped" };
      return job.legs.map((leg) =>
        isCancelled && chance(0.6) ? { name: job.name + leg, conclusion: "cancelled" } : runJob(job, leg, tree),
      );
    });
    if (where.event === "pull_request") {
      const lacksEntry = !pull.isWaived && chance(0.08);
      jobs.push({
        name: "changelog",
        conclusion: lacksEntry ? "failure" : "success",
        log: POLICY_LOG,
        faults: lacksEntry ? [{ truth: "new" }] : [],
      });
    }
    for (let attempt = 1, before; ; attempt++) {
      const isRed = jobs.some(({ conclusion }) => conclusion === "failure");
      const conclusion = isCancelled ? "cancelled" : isRed ? "failure" : "success";
      const answer = await site.finish({ ...where, pull, builtOn: base.sha, files, jobs, conclusion, attempt });
      score(answer, { jobs, before, base, tree, edits, pull, isMain: where.branch === "main" });
      if (!isRed || isCancelled || attempt === 3 || where.event === "merge_group") return conclusion === "success";
      const mayPass = jobs.some(({ faults = [] }) => faults.some(({ bug }) => !bug));
      if (!chance(mayPass ? 0.7 : 0.1)) return false;
      before = jobs;
      jobs = jobs.map((one) => {
        if (one.conclusion !== "failure") return one;
        if (one.job) return runJob(one.job, one.leg, tree);
        pull.isWaived = true;
        return { name: one.name, conclusion: "success" };
      });
    }
  }

  function score(answer, { jobs, before, base, tree, edits, pull, isMain }) {
    const { verdictOf, firstSuspectOf, merge, closed, requests } = answer;
    month.requests.push(requests);
    const faults = jobs.flatMap(({ name, faults = [] }) => faults.map((fault) => ({ ...fault, job: name })));
    if (pull && faults.length > 0) {
      // A bug counts whether or not its test was reached.
      const hasOwnBug = tree.bugs.some((bug) => edits.some(({ adds }) => adds?.includes(bug)));
      month.merges.push({ seed, merge, isAtFault: hasOwnBug || faults.some(({ truth }) => truth === "new") });
    }
    for (const { job, test, bug, error } of isMain ? faults : []) {
      if (!culprits.has(bug)) continue;
      month.breakages.push({ seed, culprit: culprits.get(bug), ...firstSuspectOf(job, test, error) });
      culprits.delete(bug);
    }
    const passKey = ({ versions }, { name, job }, test) => `${name} ${versions[job.name]} ${test.file} ${test.name}`;
    const counted = new Set();
    for (const one of jobs) {
      for (const { test, bug, error, ...fault } of one.faults ?? []) {
        const truth = fault.truth ?? (edits.some(({ adds }) => adds?.includes(bug)) ? "new" : "pre-existing");
        if (counted.has(bug)) continue;
        if (bug) counted.add(bug);
        const witnesses = [...(seen.bugs.get(bug) ?? [])].filter((witness) => witness !== pull);
        const earlierPushes = edits.map((_, count) => applied(base, edits.slice(0, count)));
        const isKnowable = {
          new: !test || earlierPushes.some((earlier) => seen.passes.has(passKey(earlier, one, test))),
          "pre-existing": witnesses.includes("main") || witnesses.includes(pull?.below) || witnesses.length > 1,
          flaky: seen.flakes.has(test),
          infrastructure: true,
        }[truth];
        month.failures.push({ seed, truth, isKnowable, ...verdictOf(one.name, test, error) });
      }
    }
    for (const one of jobs) {
      for (const test of one.passed ?? []) seen.passes.add(passKey(tree, one, test));
      for (const { bug } of one.faults ?? [])
        if (bug) seen.bugs.set(bug, (seen.bugs.get(bug) ?? new Set()).add(isMain ? "main" : pull));
      for (const { test } of before?.find(({ name }) => name === one.name).faults ?? [])
        if (one.passed?.includes(test)) seen.flakes.add(test);
    }
    month.closed += closed.length;
    month.closedEarly.push(
      ...tree.bugs.filter((bug) => closed.some((isAbout) => isAbout(bug))).map(({ error }) => `${seed}: ${error}`),
    );
  }

  async function pushToMain(edits, pull) {
    const base = main;
    const squashed = Object.fromEntries(
      ["files", "adds", "removes"].map((key) => [key, edits.flatMap((edit) => edit[key] ?? [])]),
    );
    main = { ...commitOn(base, squashed, "main"), ...applied(base, edits) };
    if (pull) site.notePull(main.sha, { number: pull.number, headSha: pull.head.sha });
    for (const bug of squashed.adds) culprits.set(bug, main.sha);
    if (habits.testsMain) await runCi({ base, edits, event: "push", branch: "main", sha: main.sha });
  }

  async function pushTo(pull, edit) {
    pull.edits.push(edit);
    pull.head = commitOn(pull.head, edit, pull.branch);
    const { edits, branch, head } = pull;
    pull.isGreen = await runCi({
      base: pull.below?.head ?? main,
      edits,
      pull,
      event: "pull_request",
      branch,
      sha: head.sha,
    });
  }

  async function merge(pull) {
    const { edits, number } = pull;
    if (habits.hasQueue) {
      const branch = `gh-readonly-queue/main/pr-${number}-${main.sha}`;
      const { sha } = commitOn(main, { files: edits.flatMap(({ files }) => files) }, branch);
      if (!(await runCi({ base: main, edits, pull, event: "merge_group", branch, sha }))) return;
    }
    pulls = pulls.filter((other) => other !== pull && other.below !== pull);
    await pushToMain(edits, pull);
  }

  const repairOf = (bug) => ({ files: [bug.test.source], removes: [bug] });
  await pushToMain([{ files: TESTS.map(({ source }) => source) }]);
  for (let step = 0; step < steps; step++) {
    outageLeft = chance(0.02) ? 3 : outageLeft - 1;
    const [roll, pull] = [random(), pick(pulls)];
    if (main.bugs.length > 0 && chance(0.12)) {
      fixed.push(pick(main.bugs));
      await pushToMain([repairOf(fixed.at(-1))]);
    } else if (roll < 0.12) await pushToMain([newEdit(0.4)]);
    else if (roll < 0.45 || !pull) {
      const below = pull && !pull.below && chance(0.2) ? pull : undefined;
      const branch = `change-${++lastNumber}`;
      const opened = { branch, below, edits: [], head: below?.head ?? main };
      opened.number = site.openPull({ branch, base: below?.branch ?? "main" });
      pulls.push(opened);
      await pushTo(opened, newEdit(0.3));
    } else if (roll < 0.72) {
      const own = pull.head.bugs.find((bug) => pull.edits.some(({ adds }) => adds?.includes(bug)));
      await pushTo(pull, own && chance(0.7) ? repairOf(own) : newEdit(0.2));
    } else if (!pull.below && (pull.isGreen || chance(0.3))) await merge(pull);
  }
  return month;
}

/** The targets' figures. A flake that nobody has yet seen pass cannot be told from a change's own failure. */
export function scoreOf(months) {
  const failures = months.flatMap((month) => month.failures);
  const requests = months.flatMap((month) => month.requests).sort((a, b) => a - b);
  const percent = (all, isCounted) => Math.round((1000 * all.filter(isCounted).length) / all.length) / 10;
  const others = failures.filter(({ truth }) => truth !== "new");
  const merges = months.flatMap((month) => month.merges);
  const breakages = months.flatMap((month) => month.breakages);
  const isFirst = ({ culprit, named }) => named === culprit;
  const isNew = ({ verdict }) => verdict === "new";
  const isRight = ({ truth, verdict }) => truth === verdict;
  return {
    failures: failures.length,
    ownFailures: failures.length - others.length,
    ownExcused: failures.filter(({ truth, verdict }) => truth === "new" && verdict !== "new" && verdict !== "unknown"),
    othersCalledNew: percent(
      others.filter(({ truth, isKnowable }) => truth !== "flaky" || isKnowable),
      isNew,
    ),
    othersCalledNewWithFirstFlakes: percent(others, isNew),
    knowable: percent(failures, ({ isKnowable }) => isKnowable),
    knowableRight: percent(
      failures.filter(({ isKnowable }) => isKnowable),
      isRight,
    ),
    closed: months.reduce((sum, month) => sum + month.closed, 0),
    closedEarly: months.flatMap((month) => month.closedEarly),
    faultyChanges: merges.filter(({ isAtFault }) => isAtFault).length,
    faultyCleared: merges.filter(({ isAtFault, merge }) => isAtFault && merge === "clear"),
    soundCleared: percent(
      merges.filter(({ isAtFault }) => !isAtFault),
      ({ merge }) => merge === "clear",
    ),
    breakages: breakages.length,
    culpritFirst: percent(breakages, isFirst),
    culpritFirstAmongSeveral: percent(
      breakages.filter(({ isConfirmed }) => !isConfirmed),
      isFirst,
    ),
    wronglyConfirmed: breakages.filter((one) => one.isConfirmed && !isFirst(one)),
    medianRequests: requests[requests.length >> 1],
    mostRequests: requests.at(-1),
  };
}

function randomFrom(seed) {
  let state = ((Math.imul(seed, 2654435761) >>> 0) % 2147483646) + 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
