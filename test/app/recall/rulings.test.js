import { expect, test } from "vitest";
import { findRuling } from "../../../src/app/recall/rulings.ts";

// Model-labelled.
test.each([
  "From now on, use pnpm.",
  "Fix the test. And never commit the lock file!",
  "We never mock the database in this repo.",
  "please always run the linter first",
  "Let’s switch to Postgres for the queue",
  "Switch to pnpm",
  "Use Vitest instead of Jest.",
  "Instead of Redis, use an in-memory cache.",
  "We've decided on UUIDs for all ids.",
  "Don't ever push to main",
  "OK, let's go with option B",
  "- Stop using moment.",
])("sounds like a ruling: %s", (prompt) => expect(findRuling(prompt)).toBeDefined());

test.each([
  "Never mind, carry on.",
  "The spinner never stops.",
  "We never got the webhook.",
  "I never touched that file.",
  "It returns null instead of 0.",
  "Should we switch to pnpm?",
  "Switch to the release branch and run the tests.",
  "switch to main",
  "The UI should switch to dark mode at night, but it always flickers?",
  'Change the label to "Never show this again".',
  "Explain this:\n```\n// never call twice\nalways run()\n```",
  "> From now on use tabs\nWho wrote that",
  "<private>From now on, call me Q.</private>",
])("does not: %s", (prompt) => expect(findRuling(prompt)).toBeUndefined());
