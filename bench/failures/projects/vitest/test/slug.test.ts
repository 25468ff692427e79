import { expect, it } from "vitest";
import { slugify } from "../src/slug.ts";

it.each([
  ["Hello", "hello"],
  ["Hello, World!", "hello-world"],
  ["  spaces  ", "spaces"],
  ["Crème brûlée", "creme-brulee"],
  ["Top 10 tips", "top-10-tips"],
])("turns %j into %j", (title, slug) => expect(slugify(title)).toBe(slug));

it("takes a title with no letters", () => expect(slugify("???")).toBe(""));
