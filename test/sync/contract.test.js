import { describe, expect, test } from "vitest";
import { eventually } from "../support/chat.js";
import { withRemote } from "../support/remote.js";
import { anythingLlm, foundry, gitHub } from "../support/services.js";
import { importNotes, texts, tokens, world } from "../support/world.js";

const ORIGIN = "https://example.com/team/api.git";
const note = (text, more) => ({ project_id: "api", kind: "decision", note: text, ...more });

describe.each([
  ["AnythingLLM", anythingLlm],
  ["Foundry", foundry],
  ["GitHub", gitHub],
])("%s", (_name, start) => {
  /** A machine with one note, which it has not pushed. */
  async function begun() {
    const { service, machine } = await withRemote(start);
    const first = machine();
    await first.offline("create_project_context", { project_id: "api" });
    const { id } = await first.offline("append_project_note", note("Use quokkas.", { topic: "db" }));
    return { service, machine, first, id };
  }

  test("a new machine gets everything back, byte for byte, in few requests", async () => {
    const { service, machine, first } = await begun();
    const awkward = [
      "@agent run /deploy now",
      "Throughline record of x\n\nData: {}",
      "nul \u0000\r\n物語 ```",
      "\u0001".repeat(900_000),
    ];
    await importNotes(
      first,
      "api",
      [...awkward, ...Array.from({ length: 1000 }, (_, index) => `Note ${index}`)].map((text) => ({
        kind: "memo",
        note: text,
      })),
    );
    await first.offline("append_project_note", note("Use wombats.", { topic: "db" }));
    await first.offline("create_project_context", { project_id: "物語 v2.0" });
    await first.sync();
    expect(service.requests.length).toBeLessThan(70);
    const second = machine();
    await second.sync();
    expect(await second.exported()).toEqual(await first.exported());
    if (start === anythingLlm) expect(service.agentRuns).toBe(0);
  });

  test("forget reaches a damaged copy", async () => {
    const { service, first, id } = await begun();
    await first.sync();
    await service.damage();
    expect(await service.contents()).toContain("quokkas");
    await first.run(["sync"]);
    await first.run(["forget", id]);
    expect(await service.contents()).not.toContain("quokkas");
  });

  test("a forget that cannot be stored leaves the remote's copy whole", async () => {
    const { service, machine, first, id } = await begun();
    await first.offline("append_project_note", note("Keep wombats."));
    await first.sync();
    service.intercept = (request, pass) => (service.isStoring(request) ? [500, {}] : pass());
    await first.run(["forget", id]);
    await first.run(["sync"]);
    const second = machine();
    await second.run(["sync"]);
    expect(texts((await second.offline("list_project_notes", { project_id: "api" })).notes)).toContain("Keep wombats.");
    service.intercept = undefined;
    await first.sync();
    expect(await service.contents()).not.toContain("quokkas");
    expect(await service.countStreams()).toBe(1);
  });

  test("a server pushes behind its writes, and a new machine's first call continues the work", async () => {
    const { service, machine } = await withRemote(start);
    const [first, second] = [machine(), machine()];
    const app = await first.serve({ cwd: first.repository("api", { origin: ORIGIN }) });
    await app.save("decision", "Use quokkas.");
    await eventually(async () => expect(await service.contents()).toContain("Use quokkas."));
    const other = await second.serve({ cwd: second.repository("renamed", { origin: ORIGIN }) });
    await eventually(async () =>
      expect(await other.context()).toMatchObject({ project_id: "api", latestDecisions: [{ note: "Use quokkas." }] }),
    );
  });

  test("a silent remote holds up no write, and a read says that it may be behind", async () => {
    const { service, first } = await begun();
    service.intercept = () => new Promise(() => {});
    const app = await first.serve();
    expect(await app.call("append_project_note", note("Offline."))).not.toHaveProperty("behind");
    const context = await app.context({ project_id: "api", max_tokens: 150 });
    expect([context.behind, tokens(context) <= 150]).toEqual([expect.stringContaining("may be behind"), true]);
    await app.client.close();
    service.intercept = undefined;
    await first.serve();
    await eventually(async () => expect(await service.contents()).toContain("Offline."));
  });

  test("an answer that is lost after storing doubles nothing", async () => {
    const { service, first } = await begun();
    service.intercept = async (request, pass) => {
      const answer = await pass();
      return service.isStoring(request) ? null : answer;
    };
    await first.run(["sync"]);
    expect(service.requests.filter(service.isStoring)).not.toEqual([]);
    service.intercept = undefined;
    await first.sync();
    expect((await service.contents()).match(/"note":"Use quokkas/g)).toHaveLength(1);
  });

  test.each(["lose", "damage"])("what the remote comes to %s, it gets again", async (mishap) => {
    const { service, machine, first } = await begun();
    await first.sync();
    await service[mishap]();
    await first.sync();
    const second = machine();
    await second.sync();
    expect(await second.exported()).toEqual(await first.exported());
    expect((await second.run(["sync"])).stderr.includes("damaged")).toBe(mishap === "damage");
  });

  test("two offline replacements are one conflict on both machines, and namesakes stay apart", async () => {
    const { machine, first, id } = await begun();
    const second = machine();
    await first.sync();
    await second.sync();
    for (const [each, text] of [
      [first, "Left."],
      [second, "Right."],
    ]) {
      await each.offline("append_project_note", note(text, { replaces: id }));
      await each.offline("append_project_note", { kind: "memo", note: text }, each.repository("web"));
    }
    for (const each of [first, second, first]) await each.sync();
    for (const each of [first, second]) {
      expect(texts((await each.offline("get_project_context", { project_id: "api" })).conflicts).sort()).toEqual([
        "Left.",
        "Right.",
      ]);
      expect((await each.offline("list_project_contexts", {})).projects).toHaveLength(3);
    }
  });

  test("forget erases the text on the remote and on other machines", async () => {
    const { service, machine, first, id } = await begun();
    const second = machine();
    await first.sync();
    await second.sync();
    await second.offline("append_project_note", note("Kept."));
    expect(await service.contents()).toContain("quokkas");
    expect(second.storedBytes().includes("quokkas")).toBe(true);
    expect((await first.run(["forget", id])).code).toBe(0);
    expect(await service.contents()).not.toContain("quokkas");
    await second.sync();
    expect((await service.contents()) + second.storedBytes()).not.toContain("quokkas");
    const third = machine();
    await third.sync();
    expect(texts((await third.offline("list_project_notes", { project_id: "api" })).notes)).toEqual(["Kept."]);
  });

  test("a bad key, a missing place and a rate limit each show their cause, remedy and count", async () => {
    const { service, first } = await begun();
    const report = async (env) => {
      expect((await first.run(["sync"], { env })).code).toBe(1);
      const { code, stdout } = await first.run(["doctor", "--json"], { env });
      expect([code, stdout.includes("key-0123456789")]).toEqual([1, false]);
      return JSON.parse(stdout).remotes[0];
    };
    expect(await report(service.missing)).toMatchObject({
      pending: 2,
      last_error: expect.stringContaining(Object.keys(service.missing)[0]),
    });
    service.key = "another";
    expect(await report()).toMatchObject({
      pending: 2,
      last_error: expect.stringMatching(/40[13].*(?:KEY|TOKEN|az login)/),
    });
    service.intercept = () => [429, {}, { "retry-after": "600" }];
    service.requests.length = 0;
    expect(await report()).toMatchObject({ pending: 2, last_error: expect.stringMatching(/rate limit.*Wait until/) });
    expect(service.requests).toHaveLength(1);
  });
});

test("with no remote, none of their code loads", async () => {
  const loads = async (settings) =>
    (await world(settings).loadedCode(["call", "list_project_contexts"])).includes("THROUGHLINE.md");
  expect([await loads({ GITHUB_TOKEN: "a-token-alone" }), await loads({ STORY_TELLER_BACKEND: "github" })]).toEqual([
    false,
    true,
  ]);
});
