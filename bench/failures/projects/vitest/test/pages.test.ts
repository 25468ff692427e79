import { describe, expect, it } from "vitest";
import { loadPage, paginate } from "../src/pages.ts";

describe("paginate", () => {
  it.each([1, 2, 3, 4, 5, 6])("fills page %i", (page) => {
    expect(paginate(Array(60).fill("post"), page, 10).items).toHaveLength(10);
  });

  it("counts a last page that is not full", () => {
    expect(paginate(["a", "b", "c", "d", "e"], 3, 2)).toEqual({ page: 3, pages: 3, items: ["e"] });
  });
});

it("loads the first page", async () => {
  expect((await loadPage(async () => ["a"], 1)).items).toEqual(["a"]);
});
