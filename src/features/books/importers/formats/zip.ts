import type { ParentNode } from "domhandler";
import { type Unzipped, unzipSync } from "fflate";
import { errorMessage, InputError } from "../../../../lib/errors.ts";
import { decodeText } from "../../../../lib/files.ts";
import { parseXml } from "./xml.ts";

const MAX_UNPACKED_BYTES = 200 * 1024 * 1024;
const PICTURE = /\.(?:png|jpe?g|gif|webp|tiff?|bmp|emf|wmf|ttf|otf|odttf|woff2?|mp[34])$/i;

/** An entry is never unpacked past the size that it declares, so the sum of those is a true bound. */
export function unpack(path: string, bytes: Uint8Array): Unzipped {
  let total = 0;
  try {
    const measure = ({ originalSize }: { originalSize: number }): boolean => {
      total += originalSize;
      return false;
    };
    unzipSync(bytes, { filter: measure });
    if (total <= MAX_UNPACKED_BYTES) return unzipSync(bytes, { filter: ({ name }) => !PICTURE.test(name) });
  } catch (error) {
    throw new InputError(`${path} is damaged, or is not what its name says: ${errorMessage(error)}.`);
  }
  throw new InputError(`${path} would unpack to more than the limit of 200 MB.`);
}

/** An entry that is not there is an empty document. */
export const readXml = (files: Unzipped, name: string): ParentNode =>
  parseXml(decodeText(name, files[name] ?? new Uint8Array()));
