import { APIError } from "openai";
import { expect, it } from "vitest";
import { retryDelay } from "../../../src/agent/providers/failures.ts";

const retryInfo = (delay) => [{ violations: [] }, { "@type": "google.rpc.RetryInfo", retryDelay: delay }];

it.each([
  [{ "retry-after-ms": "2500" }, {}, 2500],
  [{ "retry-after-ms": "2500", "retry-after": "3" }, {}, 2500],
  [{ "retry-after": "7" }, {}, 7000],
  [{ "retry-after": "0" }, {}, 0],
  [{ "retry-after": "Thu, 01 Jan 2015 00:00:00 GMT" }, {}, 0],
  [{}, { details: retryInfo("34s") }, 34_000],
  [{}, { message: "Quota exceeded. Please retry in 34.5s.", details: retryInfo("34s") }, 34_500],
  [{}, { message: "Rate limit reached. Please try again in 120ms. Visit your account." }, 120],
  [{}, { message: "Please retry after 6 seconds." }, 6000],
  [{}, { message: "Please try again in 1m30.5s." }, undefined],
  [{}, { message: "Try again in 2 hours" }, undefined],
  [{ "retry-after-ms": "61000" }, {}, undefined],
  [{ "retry-after": "soon" }, { details: "none" }, 3000],
  [{}, { message: "Slow down" }, 3000],
])("after a 429 with the headers %j and the error %j, waits %s ms", (headers, error, wait) => {
  expect(retryDelay(APIError.generate(429, { error }, undefined, new Headers(headers)), 1)).toBe(wait);
});
