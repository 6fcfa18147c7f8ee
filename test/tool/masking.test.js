import { createHash, generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findCredentials } from "../../src/tool/masking/credentials.ts";
import { Masker } from "../../src/tool/masking/masker.ts";
import { FORMS, fake, ORDINARY, readForm, TOKENS } from "../support/credentials.js";

const PEM = generateKeyPairSync("ec", { namedCurve: "P-256" })
  .privateKey.export({ type: "pkcs8", format: "pem" })
  .trim();
const foundIn = async (text) => (await findCredentials(text)).map(({ start, end }) => text.slice(start, end));
const mask = async (text) => (await Masker.create((same) => same)).text(text);

test.each([
  ...TOKENS,
  PEM,
  PEM.replace(/\n/g, "\n     2\t"),
  PEM.replaceAll("\n", "\n-"),
  PEM.replaceAll("\n", '\\n" +\n"'),
  PEM.replaceAll("\n", "\r\n"),
  PEM.replaceAll("\n", "\\n"),
])("finds token %# wherever it stands", async (secret) => {
  for (const text of [secret, `KEY="${secret}", or so`, `密钥${secret}。`, `"log":"key:\\n${secret}\\n"`])
    expect(await foundIn(text)).toEqual([secret]);
});

test("finds a token in emphasis", async () =>
  expect(await foundIn(`_${fake("ghp_", 36)}_`)).toEqual([fake("ghp_", 36)]));

test.each(FORMS)("finds only the secret in %j", async (form) => {
  const { text, secrets } = readForm(form);
  for (const pasted of [text, `Try this:\r\n\r\n${text}\r\nThanks.`]) expect(await foundIn(pasted)).toEqual(secrets);
});

test.each(ORDINARY)("leaves alone %j", async (text) => expect(await foundIn(text)).toEqual([]));

test("a generated secret is masked whole, whatever its characters happen to spell", async () => {
  const encodings = fc.constantFrom("hex", "base64", "base64url");
  const forms = fc.constantFrom(
    "API_TOKEN=«»",
    '{"access_token": "«»"}',
    "  client_secret: «»",
    "Authorization: Bearer «»",
  );
  await fc.assert(
    fc.asyncProperty(fc.nat(), encodings, forms, async (seed, encoding, form) => {
      const secret = createHash("sha256").update(String(seed)).digest(encoding);
      expect(await foundIn(form.replace("«»", secret))).toEqual([secret]);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("masking twice changes nothing", async () => {
  const pieces = [...TOKENS, ...FORMS.map((form) => readForm(form).text), ...ORDINARY, "<private>", "</private>"];
  const texts = fc.array(fc.tuple(fc.constantFrom(...pieces), fc.constantFrom("\n", " ", ", ", "; ")), {
    maxLength: 5,
  });
  await fc.assert(
    fc.asyncProperty(texts, async (parts) => {
      const once = await mask(parts.flat().join(""));
      expect(await mask(once)).toBe(once);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.each([
  ["a <private>b</private> c <private>d\ne</private> f", "a [private] c [private] f"],
  ["a <PRIVATE>b</Private > c", "a [private] c"],
  ["a <private>b <private>c</private> d</private> e", "a [private] e"],
  ['a <private why="b > c">d</private> e', "a [private] e"],
  ["a <private please>b</private> c", "a [private] c"],
  ["a <private>b\n\nc", "a [private]"],
  ["a <private why=b>c", "a [private]"],
  ["a <private>b <private>c</private> d", "a [private]"],
  ["a </private> b <private>c</private>", "a </private> b [private]"],
  ["DB_PASSWORD=<private>b</private>", "DB_PASSWORD=[private]"],
  ["ssh -i <private key> <private-key> <privateKey> <private /> a", undefined],
])("private text in %j", async (text, hidden) => expect(await mask(text)).toBe(hidden ?? text));
