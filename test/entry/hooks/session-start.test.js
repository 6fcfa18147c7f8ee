import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { withRemote } from "../../support/remote.js";
import { anythingLlm } from "../../support/services.js";
import { importNotes, inRepository, world } from "../../support/world.js";

const hook = (machine, cwd, more) =>
  machine.runProcess(["hook", "session-start"], { input: JSON.stringify({ cwd }), ...more });
const SILENT = { code: 0, stdout: "", stderr: "" };

test("the hook prints the project's context within the host's limit", async () => {
  const { app, machine, cwd } = await inRepository();
  await app.save("decision", "Use quokkas.");
  await importNotes(
    machine,
    "api",
    Array.from({ length: 400 }, (_, index) => ({ kind: "memo", note: `${index} ${"word ".repeat(200)}` })),
  );
  const { stdout } = await hook(machine, cwd);
  expect(stdout).toContain("Use quokkas.");
  expect(stdout.length).toBeLessThan(10_000);
  expect((await hook(machine, cwd, { cwd, input: "not JSON" })).stdout).toBe(stdout);
});

test("outside a known project it prints nothing and creates nothing, and it never fails", async () => {
  const machine = world();
  const cwd = machine.repository("api");
  expect([await hook(machine, cwd), existsSync(machine.home)]).toEqual([SILENT, false]);
  await importNotes(machine, "other", [{ kind: "memo", note: "Quokkas." }]);
  for (const folder of [cwd, machine.root, "/absent"]) expect(await hook(machine, folder)).toEqual(SILENT);
  expect(JSON.parse((await machine.run(["call", "list_project_contexts"])).stdout).projects).toHaveLength(1);
  machine.file(".throughline/throughline.db", "Damaged. ".repeat(99));
  for (const env of [{}, { THROUGHLINE_TOOLSETS: "wrong" }])
    expect(await hook(machine, cwd, { env })).toMatchObject({ code: 0, stdout: "" });
});

test("it answers from the store while a remote hangs", async () => {
  const { service, machine } = await withRemote(anythingLlm);
  const here = machine();
  const cwd = here.repository("api");
  await here.offline("append_project_note", { kind: "memo", note: "Quokkas." }, cwd);
  service.intercept = () => new Promise(() => {});
  expect((await hook(here, cwd)).stdout).toMatch(/Quokkas.*may be behind/s);
});
