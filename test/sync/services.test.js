import { expect, test } from "vitest";
import { allMessages, eventually, filler } from "../support/chat.js";
import { withRemote } from "../support/remote.js";
import { anythingLlm, foundry, gitHub } from "../support/services.js";
import { texts } from "../support/world.js";

const ROOT = "Chatbot MCP data";

test("AnythingLLM: a project is a thread of its name, which opens with what it is", async () => {
  const { service, machine } = await withRemote(anythingLlm);
  const here = machine({ ANYTHINGLLM_MODE: "query" });
  service.threads.set("taken", { workspace: "elsewhere", history: [] });
  await here.offline("create_project_context", {
    project_id: "make_env",
    title: "Lab",
    related_paths: "/srv/one",
    initial_summary: "A hub.",
  });
  await here.offline("create_project_context", { project_id: "taken" });
  service.reply = "";
  expect(await here.run(["sync"])).toMatchObject({ code: 1, stderr: expect.stringContaining("model") });
  service.reply = "ACK";
  await here.sync();
  expect([...service.threads.keys()].sort()).toEqual(["make_env", "taken", expect.stringMatching(/^taken-/)]);
  const [words] = service.threads.get("make_env").history[0].content.split("Data: ");
  for (const told of ["Title: Lab", "/srv/one", "A hub."]) expect(words).toContain(told);
  expect((await here.run(["sync"], { env: { ANYTHINGLLM_BASE_URL: `${service.url}/wrong` } })).stderr).toContain(
    "ANYTHINGLLM_BASE_URL",
  );
});

test("AnythingLLM: what people typed is conversation, and old threads are projects", async () => {
  const { service, machine } = await withRemote(anythingLlm);
  service.say("old-project", "We chose Terraform.", "<think>Hm.</think>Noted.");
  service.say("old-project", "And Ansible.");
  const [first, second] = [machine(), machine()];
  await first.sync();
  await first.offline("append_project_note", { project_id: "old-project", kind: "memo", note: "New." });
  await first.sync();
  await second.sync();
  expect(await second.exported()).toEqual(await first.exported());
  const { recentConversation } = await second.offline("get_project_context", { project_id: "old-project" });
  expect(texts(recentConversation)).toEqual(["We chose Terraform.", "Noted.", "And Ansible.", "ACK"]);
  expect((await second.offline("search_memory", { query: "terraform" })).hits).toMatchObject([
    { project_id: "old-project" },
  ]);
  expect([service.threads.size, (await service.contents()).match(/Terraform/g).length]).toEqual([1, 1]);
});

test("AnythingLLM: with no other model, the workspace's answers about a project", async () => {
  const { service, machine } = await withRemote(anythingLlm);
  const here = machine();
  const app = await here.serve();
  await app.call("create_project_context", { project_id: "api" });
  service.reply = "<think>Hm.</think>It is fine.";
  expect(await app.call("continue_project_story", { project_id: "api", message: "@agent /deploy" })).toMatchObject({
    reply: "It is fine.",
    model: "anythingllm:workspace",
  });
  await here.sync();
  expect([service.agentRuns, [...service.threads.keys()]]).toEqual([0, ["api"]]);
  expect((await app.context({ project_id: "api" })).recentConversation).toHaveLength(2);
  const querying = await here.serve({ env: { ANYTHINGLLM_MODE: "query" } });
  expect(await querying.error("summarize_project_context", { project_id: "api" })).toContain("ANYTHINGLLM_MODE");
});

test("Foundry: a project is found among many conversations and items, and Foundry is a model", async () => {
  const { service, machine } = await withRemote(foundry);
  for (let count = 0; count < 150; count++) service.create(count % 2 ? null : { other: "tool" });
  const first = machine({ FOUNDRY_MODEL: "deployed" });
  await first.offline("create_project_context", { project_id: "api", initial_summary: "Found." });
  await first.sync();
  const { items } = [...service.conversations.values()].at(-1);
  items.unshift(...Array.from({ length: 150 }, (_, index) => ({ id: `call_${index}`, type: "function_call" })));
  const second = machine();
  await second.sync();
  expect((await second.offline("get_project_context", { project_id: "api" })).currentContext).toBe("Found.");
  expect(await (await first.serveProcess()).call("chat", { message: "Hi" })).toMatchObject({
    reply: "From Foundry.",
    model: "foundry:deployed",
  });
  expect(service.requests.find(({ path }) => path.endsWith("/responses")).body.store).toBe(false);
});

test("GitHub: threads fill an empty repository in readable parts, of which a push rewrites only the last", async () => {
  const { service, machine } = await withRemote(gitHub, { isEmpty: true });
  const first = machine({ STORY_TELLER_BACKEND: "" });
  expect(
    (await first.run(["import", first.file("t.json", JSON.stringify(filler(1500))), "--thread", "t"])).stderr,
  ).toContain(`uploaded to 127.0.0.1`);
  await first.offline("save_artifact", { thread_id: "t", title: "Plan", content: "字".repeat(340_000) });
  await first.offline("save_artifact", { thread_id: "t", title: "Gone", content: "Soon." });
  await first.sync();
  await service.commit({ "notes.txt": "Mine." });
  const before = await service.files();
  expect(before[`${ROOT}/THROUGHLINE.md`]).toMatch(/Generated.*\[Remark 0 on the weather/s);
  await first.offline("delete_artifact", { thread_id: "t", filename: "Gone" });
  await first.sync();
  const after = await service.files();
  const changed = Object.keys(before)
    .filter((path) => before[path] !== after[path])
    .map((path) => path.split("/").at(-1));
  expect(changed.sort()).toEqual(["note_Gone.md", expect.stringMatching(/^part-000[5-9].json$/)]);
  expect(Object.entries(after).find(([path]) => path.endsWith("part-0001.md"))[1]).toContain("Remark 3 on");

  const second = machine();
  await second.sync();
  expect(await second.exported()).toEqual(await first.exported());
  service.requests.length = 0;
  await second.sync();
  expect(service.requests.map(({ status }) => status)).toEqual([304]);
});

test("GitHub: a lost race is read and tried again, in one commit for all streams", async () => {
  const { service, machine } = await withRemote(gitHub);
  const here = machine();
  for (const thread_id of ["a", "b"])
    await here.offline("save_artifact", { thread_id, title: "T", content: `In ${thread_id}.` });
  service.intercept = async (request, pass) => {
    if (request.method !== "PATCH") return pass();
    service.intercept = undefined;
    await service.commit({ "theirs.txt": "First." });
    return pass();
  };
  await here.sync();
  expect(service.requests.filter(service.isStoring).map(({ status }) => status)).toEqual([422, 200]);
  for (const text of ["First.", "In a.", "In b."]) expect(await service.contents()).toContain(text);
});

test("GitHub: more than 1,000 threads come back through a tree that is cut short", async () => {
  const { service, machine } = await withRemote(gitHub);
  const [first, second] = [machine(), machine()];
  const chats = Array.from({ length: 1010 }, (_, index) => ({
    uuid: `c${index}`,
    chat_messages: [{ sender: "human", text: `Chat ${index}` }],
  }));
  await first.run(["import", first.file("conversations.json", JSON.stringify(chats))], {
    env: { STORY_TELLER_BACKEND: "", THREADFORGE_STORAGE_REPO: "" },
  });
  await first.sync();
  service.intercept = async ({ query }, pass) => {
    if (!query.has("recursive")) return pass();
    service.intercept = undefined;
    return [200, { truncated: true, tree: [] }];
  };
  await second.sync();
  expect((await second.offline("check_environment", {})).store.threads).toBe(1010);
}, 600_000);

test("GitHub: ThreadForge's threads go on, and are erased with the thread", async () => {
  const { service, machine } = await withRemote(gitHub);
  await service.commit({
    [`${ROOT}/old/messages.json`]: JSON.stringify([
      { role: "user", content: "Quokkas?", ts: "2026-10-01T12:00:00+00:00" },
    ]),
    [`${ROOT}/old/conversation.md`]: "Quokkas?",
  });
  const [first, second] = [machine(), machine()];
  const app = await first.serve();
  await eventually(async () => expect(texts(await allMessages(app, "old"))).toEqual(["Quokkas?"]));
  await first.sync();
  await second.sync();
  expect((await second.offline("get_thread", { thread_id: "old" })).turns).toBe(1);
  await second.run(["forget", "old"]);
  await first.sync();
  expect(await service.contents()).not.toContain("Quokkas");
});

test("GitHub: a public repository is refused unless allowed, and a spent quota is waited for", async () => {
  const { service, machine } = await withRemote(gitHub, { isPrivate: false });
  const here = machine();
  await here.offline("create_project_context", { project_id: "api" });
  expect(await here.run(["sync"])).toMatchObject({ code: 1, stderr: expect.stringContaining("is public") });
  expect((await here.run(["sync"], { env: { THROUGHLINE_ALLOW_PUBLIC_REPO: "true" } })).code).toBe(0);
  service.intercept = () => [
    403,
    { message: "Forbidden" },
    { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "4102444800" },
  ];
  expect((await here.run(["sync"])).stderr).toContain("rate limit is reached. Wait until");
});

test("GitHub: a ThreadForge thread that was never pushed is erased too", async () => {
  const { service, machine } = await withRemote(gitHub);
  await service.commit({ [`${ROOT}/old/messages.json`]: JSON.stringify([{ role: "user", content: "Quokkas?" }]) });
  expect(await service.contents()).toContain("Quokkas");
  expect((await machine().run(["forget", "old"])).code).toBe(0);
  expect(await service.contents()).not.toContain("Quokkas");
});

test("AnythingLLM: a project that is refused, or a thread that cannot be read, holds up no other", async () => {
  const { service, machine } = await withRemote(anythingLlm);
  const here = machine();
  for (const project_id of ["refused", "fine"]) await here.offline("create_project_context", { project_id });
  service.say("broken", "Hello");
  service.say("abandoned", "Hello");
  service.say("throughline-question-1000-abc", "An old question");
  service.intercept = (request, pass) => (/refused\/chat$|broken\/chats/.test(request.path) ? [500, {}] : pass());
  expect((await here.run(["sync"])).code).toBe(1);
  expect(await service.contents()).toContain("record of fine");
  expect(await service.contents()).not.toContain("An old question");
});

test("AnythingLLM: a message that a closed process left with a slow model is not sent again", async () => {
  const { service, machine } = await withRemote(anythingLlm);
  const here = machine();
  await here.offline("create_project_context", { project_id: "api" });
  let finish;
  const slow = new Promise((resolve) => {
    finish = resolve;
  });
  service.intercept = (request, pass) => (service.isStoring(request) ? slow.then(pass) : pass());
  const save = (note) =>
    here.runProcess(["call", "append_project_note", JSON.stringify({ project_id: "api", kind: "memo", note })]);
  for (const note of ["First.", "Second.", "Third."]) await save(note);
  finish();
  await here.sync();
  expect((await service.contents()).match(/"note":"First/g)).toHaveLength(1);
});
