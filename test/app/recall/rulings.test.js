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
  "Moving forward all dates are UTC",
  "Don't add dependencies without asking me.",
  "No more default exports.",
  "All new endpoints must have a test.",
  "Every time you change the schema, regenerate the client.",
  "We use tabs here, not spaces.",
  "We're dropping support for Node 18.",
  "Our convention is snake_case for columns.",
  "Remember that we deploy from the release branch only.",
  "Can you please always put tests next to the source?",
  "**Always** squash before merging",
  '"Never deploy on Fridays."',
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
  "it compiles but never prints anything",
  "why do we use redis instead of memcached",
  "I never use that page",
  "Stop running the server",
  "Every time we deploy the cache breaks",
  "Don't worry, it doesn't happen anymore",
  "Let's use the debugger to see what happens",
  "Going forward in the wizard loses the form data",
  "List the orders from today",
  "Don't change anything yet, just explain",
  "Rename `x, always retry` to `retry`",
  "<private>From now on, call me Q.</private>",
])("does not: %s", (prompt) => expect(findRuling(prompt)).toBeUndefined());

test("a ruling is found after a long paste", () => {
  expect(findRuling(`${"A line of a log.\n".repeat(50_000)}Never log tokens.`)).toBe("Never log tokens.");
});
