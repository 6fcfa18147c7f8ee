import fc from "fast-check";
import { expect, test } from "vitest";
import { importNotes, inRepository, texts } from "../support/world.js";

const FINDS = {
  "Call getUserById before rendering.": ["getUserById", "get_user_by_id", "getuserbyid", "user id"],
  "Raise MAX_RETRY_COUNT to nine.": ["max_retry_count", "retry", "maxRetryCount"],
  "The bug is in app.config.loader.": ["app.config.loader", "loader"],
  "See src/billing/invoice-total.ts for it.": ["src/billing/invoice-total.ts", "src\\billing", "invoice-total.ts"],
  "Pinned the parser at v2.14.3.": ["2.14.3", "v2.14", "2.14"],
  "Blocked on PROJ-4821 and #77.": ["PROJ-4821", "proj 4821", "#77"],
  "The agent is written in Go.": ["go"],
  "The driver is in C++.": ["c++"],
  "The client is in C#.": ["C#"],
  "Plots are made in R.": ["R"],
  "The café in Zürich, near the Straße.": ["cafe", "zurich", "STRASSE"],
  数据库迁移定在下周: ["数据库", "迁移"],
  認証にはトークンを使います: ["トークン", "認証"],
  "배포는 금요일에 하지 않습니다": ["배포", "금요일"],
  "Миграция базы данных завершена": ["миграции", "БАЗА"],
};

test("names, paths, versions, tickets and other scripts are found, whole and by their parts", async () => {
  const { app, machine } = await inRepository();
  await importNotes(
    machine,
    "api",
    [...Object.keys(FINDS), "Version 2.15.3 is written in C."].map((note) => ({ kind: "memo", note })),
  );
  for (const [note, queries] of Object.entries(FINDS)) {
    for (const query of queries) expect(texts(await app.search(query))[0], query).toBe(note);
  }
});

test("any query is only text", async () => {
  const { app } = await inRepository();
  await app.save("memo", "A needle.");
  const noise = fc.oneof(
    fc.constantFrom('"', "'", "-", "a:b", "NEAR(", "*", "OR", "NOT", "%", "; drop table entries", "\0", "\\", "^"),
    fc.string({ unit: "binary" }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(noise), async (parts) => {
      await app.search(parts.join(""));
      expect(texts(await app.search(`${parts.join(" ")} needle`))).toEqual(["A needle."]);
    }),
  );
});

test("replaced and dropped notes appear only with include_history, marked", async () => {
  const { app } = await inRepository();
  const old = await app.save("decision", "Cache in Redis.");
  const current = await app.save("decision", "Cache in memory.", { replaces: old.id });
  await app.save("risk", "The cache may go stale.", { status: "dropped" });
  expect(texts(await app.search("cache"))).toEqual(["Cache in memory."]);
  const all = await app.search("cache redis", { include_history: "true" });
  expect(all[0]).toMatchObject({ id: old.id, replaced: true, replaced_by: current.id });
  expect(all.filter(({ history }) => history)).toHaveLength(2);
});

test("a long note shows its best passage", async () => {
  const { app } = await inRepository();
  const filler = "The weather was mild that week. ".repeat(500);
  await app.save("memo", `${filler}The backup key is kept in the vault. ${filler}`);
  expect(await app.search("backup vault")).toMatchObject([
    { text: expect.stringContaining("The backup key is kept in the vault."), shortened: true },
  ]);
});

test("rarer terms weigh more, and the cursor gets what was omitted", async () => {
  const { app, machine } = await inRepository();
  await app.save("memo", "Only a quokka.");
  await importNotes(
    machine,
    "api",
    Array.from({ length: 24 }, (_, index) => ({ kind: "memo", note: `Server ${index}.` })),
  );
  const first = await app.call("search_memory", { query: "server quokka", limit: 20 });
  expect([first.hits[0].text, first.omitted]).toEqual(["Only a quokka.", 5]);
  const rest = await app.call("search_memory", { query: "server quokka", cursor: first.next_cursor });
  expect(new Set(texts([...first.hits, ...rest.hits])).size).toBe(25);
});
