import { findAssignments } from "./assignments.ts";
import { COMMANDS } from "./commands.ts";
import { HTTP } from "./http.ts";
import { type Credential, matchShapes, pattern, type Shape } from "./shapes.ts";
import { findTokens } from "./tokens.ts";
import { mayBeSecret } from "./values.ts";

const KEY_START = "-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----";
const KEY_END = "-----END [A-Z ]{1,40}-----";
const BASE64 = "[A-Za-z0-9+/=]";
const LINE_BREAK = String.raw`[\s>#]|\\[nr]`;

const KEYS: Shape[] = [
  // Whole, with whatever a diff, a listing or a string puts between its lines; or cut off.
  {
    kind: "private key",
    pattern: pattern`(${KEY_START}(?=[^]{0,200}?${BASE64}{40})(?:(?!-----BEGIN)[^]){0,16000}?${KEY_END})`,
  },
  {
    kind: "private key",
    pattern: pattern`(${KEY_START}(?:(?:${LINE_BREAK})+(?:[\w-]{1,40}: [^\n\\]*|${BASE64}{16,})){1,400})`,
  },
  {
    kind: "AWS secret",
    pattern:
      /(?:secret[_ -]?access[_ -]?key|aws_session_token|A[KS]IA\w{16})["']?[\s:=,]{1,19}["']?(?![\da-f]{40}\b)([A-Za-z0-9/+]{40,}=*)/dgi,
    accepts: mayBeSecret,
  },
];

const SHAPES = [...KEYS, ...HTTP, ...COMMANDS];

/** What masking has left. Its words must not be read as a secret's name, nor as a value. */
const MARKER = /\[(?:masked [\w -]{1,30}|private)\]/g;

/** In order, and none overlaps another. */
export async function findCredentials(given: string): Promise<Credential[]> {
  const text = given.replace(MARKER, (marker) => "*".repeat(marker.length));
  // Of those that start together the first gives its name, and an issuer's is the most telling.
  const reported = [...(await findTokens(text)), ...matchShapes(SHAPES, text), ...findAssignments(text)];
  const found: Credential[] = [];
  for (const credential of reported.sort((a, b) => a.start - b.start)) {
    const last = found.at(-1);
    if (last && credential.start < last.end) last.end = Math.max(last.end, credential.end);
    else found.push(credential);
  }
  return found;
}
