import { promisify } from "node:util";
import { brotliDecompress, constants, unzip } from "node:zlib";
import { getEncoding } from "encoding-sniffer/sniffer";
import { decode } from "../../../core/decode.ts";
import { messageOf } from "../../../core/errors.ts";
import { type BuiltInCall, CouldNotSee } from "../built-in.ts";
import { type Answer, MAX_BODY_BYTES } from "./answer.ts";

/** The body as a browser would read it: unpacked, and in the character set that its headers or its markup declare. */
export async function textOf(call: BuiltInCall, answer: Answer): Promise<string> {
  const declared = answer.headers["content-type"]?.[0]?.match(/charset="?([\w-]+)/i)?.[1];
  try {
    const bytes = await unpacked(answer);
    const encoding = getEncoding(bytes, { transportLayerEncodingLabel: declared, defaultEncoding: "utf-8" });
    const { text, isUndecoded } = decode(bytes, encoding);
    if (isUndecoded && !answer.cutShort) call.sawOnlyPart(`The body is not ${encoding} text, so some was not read.`);
    return text;
  } catch (error) {
    throw new CouldNotSee(`The body could not be decoded: ${messageOf(error)}.`);
  }
}

async function unpacked({ body, headers, cutShort }: Answer): Promise<Buffer> {
  const encoding = (headers["content-encoding"] ?? []).join(", ").toLowerCase();
  // Some servers put a character set here, and browsers pass over what names no way of packing.
  if (!/gzip|deflate|br|zstd|compress/.test(encoding) || body.length === 0) return body;
  const options = { maxOutputLength: MAX_BODY_BYTES };
  if (encoding === "br") {
    const flush = cutShort && { finishFlush: constants.BROTLI_OPERATION_FLUSH };
    return promisify(brotliDecompress)(body, { ...options, ...flush });
  }
  if (!["gzip", "x-gzip", "deflate"].includes(encoding)) throw new Error(`it is packed with ${encoding}`);
  return promisify(unzip)(body, { ...options, ...(cutShort && { finishFlush: constants.Z_SYNC_FLUSH }) });
}
