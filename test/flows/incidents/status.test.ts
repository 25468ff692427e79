import fc from "fast-check";
import { expect, it } from "vitest";
import { advanceStatus, Incident } from "../../../src/flows/incidents/state/status.ts";

/**
 * Plays a story, one word a minute, and gives the effects. `a` or `b` is a failure of that cause, `+` a pass and `.`
 * only time. A number after it is its order, if not that of its place; brackets put it in a maintenance window.
 */
function play(story, policy = {}) {
  let state;
  const effects = story.split(" ").map((word, minute) => {
    const [, muted, sign, given] = word.match(/(\[?)(\D)(\d*)/);
    const order = Number(given || minute);
    const failure = { kind: "failing", id: `run ${order}`, cause: sign, order };
    const observation = { "+": { kind: "passing", order }, ".": { kind: "tick" } }[sign] ?? failure;
    const next = advanceStatus(state, observation, minute, { ...policy, muted: Boolean(muted) });
    state = next.state;
    return next.effect ?? "-";
  });
  return { state, effects: effects.join(" ") };
}

it.each([
  ["health is no news", "+ . +", {}, "- - -"],
  ["a whole life", "a a b + + a", {}, "opened repeated changed recovered - reopened"],
  ["a failure delivered twice", "a0 a0 + a0", {}, "opened - recovered -"],
  ["a late failure after recovery", "a1 +5 a3", {}, "opened recovered -"],
  ["a late failure of another cause", "a5 b3", {}, "opened repeated"],
  ["a late pass", "a5 +3", {}, "opened -"],
  ["a blip", "a + a a", { openAfter: 2 }, "- - - opened"],
  ["a failure delivered twice is one blip", "a0 a0", { openAfter: 2 }, "- -"],
  ["flapping", "a + a + +", { closeAfter: 2 }, "opened - repeated - recovered"],
  ["a pass delivered twice", "a +1 +1 +2", { closeAfter: 2 }, "opened - - recovered"],
  ["a flake is held open", "a + + +", { holdOpenMs: 3 }, "opened - - recovered"],
  ["silence", "a . . . a", { staleAfterMs: 2 }, "opened - stale - reopened"],
  ["recovery after silence", "a . +", { staleAfterMs: 1 }, "opened stale recovered"],
  ["a failure within maintenance", "[a] [+] .", {}, "- - -"],
  ["a failure that outlasts maintenance", "[a] [a] .", {}, "- - opened"],
  ["the net change after maintenance", "a [+] [b] .", {}, "opened - - changed"],
  ["recovery within maintenance", "a [+] .", {}, "opened - recovered"],
])("%s: %s", (_, story, policy, effects) => {
  expect(play(story, policy).effects).toBe(effects);
});

it("counts every occurrence, and remembers a bounded number", () => {
  const { state } = play(Array(500).fill("a").join(" "));
  expect(state.count).toBe(500);
  expect(state.occurrences).toHaveLength(100);
});

it("tells a story that makes sense, whatever arrives in whatever order", () => {
  const word = fc.tuple(fc.constantFrom("", "", "["), fc.constantFrom("a", "b", "+", "."), fc.nat(12));
  const small = fc.integer({ min: 1, max: 3 });
  const policies = fc.record({ openAfter: small, closeAfter: small, staleAfterMs: small }, { requiredKeys: [] });
  const open = "( repeated| changed)*( stale)?";
  const sensible = new RegExp(`^( opened${open}(( recovered)? reopened${open})*( recovered)?)?$`);
  fc.assert(
    fc.property(fc.array(word, { minLength: 1, maxLength: 25 }), policies, (words, policy) => {
      const { state, effects } = play(words.map((parts) => parts.join("")).join(" "), policy);
      expect(` ${effects}`.replaceAll(" -", "")).toMatch(sensible);
      if (state) expect(Incident.parse(JSON.parse(JSON.stringify(state)))).toEqual(state);
    }),
  );
});
