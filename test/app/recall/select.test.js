import { expect, test } from "vitest";
import { runHook, withConversation } from "../../support/hooks.js";

const NOTES = [
  "Invoices are numbered by year.",
  "Invoices go out as PDF files.",
  "Feature flags expire after a month.",
  "Logs are kept for thirty days, and then we continue with a new file.",
  "Emails go through the relay, which needs a client certificate.",
  "Passwords are hashed with argon2.",
  "Images are resized on upload.",
  "Migrations must be reversible.",
];

/** `ask` gives the texts that a new conversation would be handed. */
async function withProject(notes = NOTES) {
  const { machine, cwd, chat } = withConversation();
  const app = await machine.serve({ cwd });
  await Promise.all(notes.map((note) => app.save("memo", note)));
  let asked = 0;
  const ask = async (prompt, session_id = `conversation-${asked++}`) => {
    const printed = await runHook(machine, "prompt", chat, { prompt, session_id });
    const context = printed ? JSON.parse(printed).hookSpecificOutput.additionalContext : "";
    return [...context.matchAll(/^- \[.*?\] (.*)/gm)].map(([, text]) => text);
  };
  return { app, ask };
}

test("in a small project, a prompt gets the note that it concerns, and steering gets nothing", async () => {
  const { ask } = await withProject();
  const log = "    at Object.handle (server.js:10:3) connection reset by peer\n".repeat(1600);
  const concerns = {
    "ok, please take a look at the migrations now": [NOTES[7]],
    "How are invoices numbered?": [NOTES[0]],
    "The signup form is broken on tablets, and the footer overlaps. Also renew the client certificate of the relay.": [
      NOTES[4],
    ],
    [`Why do emails bounce at the relay?\n\n${log}`]: [NOTES[4]],
    [`\`\`\`\n${log}\`\`\`\nIs that migration reversible?`]: [NOTES[7]],
    "ok, continue": [],
    "yes, go ahead": [],
    "Suggest a name for a month of autumn poetry readings": [],
  };
  for (const [prompt, notes] of Object.entries(concerns)) expect(await ask(prompt), prompt.slice(0, 60)).toEqual(notes);
});

test("a project of one note has it recalled too", async () => {
  const { ask } = await withProject([NOTES[5]]);
  expect([await ask("How are passwords hashed?"), await ask("Translate the footer")]).toEqual([[NOTES[5]], []]);
});

test("a weaker note does not stand in for one that was given", async () => {
  const { ask } = await withProject();
  expect(await ask("Are invoices numbered by year?", "same")).toEqual([NOTES[0]]);
  expect(await ask("Are invoices numbered by year?", "same")).toEqual([]);
});

test("words that lie far apart in a long note do not add up", async () => {
  const filler = Array.from({ length: 30 }, (_, at) => `${at + 100}`).join(" ");
  const { ask } = await withProject([...NOTES, `Tablets ${filler} footer ${filler} signup.`]);
  expect(await ask("The signup footer overlaps on tablets")).toEqual([]);
});

test("a replaced note's words bring its successor, and a finished task does not come", async () => {
  const { app, ask } = await withProject();
  await app.save("decision", "Install with npm.", { topic: "packages" });
  await app.save("decision", "Switch to pnpm.", { topic: "packages" });
  await app.save("task", "Translate the footer.");
  await app.save("task", "Translate the footer.", { status: "done" });
  expect([await ask("run npm install"), await ask("Translate the footer")]).toEqual([["Switch to pnpm."], []]);
});
