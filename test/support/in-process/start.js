import { EventEmitter } from "node:events";
import { PassThrough } from "node:stream";
import { MAIN } from "../../../scripts/run.mjs";
import { loadProduct } from "./load.js";

/** Loaded copies of the product. Each serves one run at a time, so that two runs at once share only the disk. */
const copies = [];

function takeCopy(run) {
  const copy = copies.find(({ isBusy }) => !isBusy) ?? copies[copies.push({}) - 1];
  Object.assign(copy, { run, isBusy: true });
  copy.product ??= loadProduct(
    new Proxy(
      {},
      {
        get: (_, key) => (key in copy.run ? copy.run : process)[key],
        set: (_, key, value) => Reflect.set(copy.run, key, value),
      },
    ),
  );
  run.getBuiltinModule = copy.product.require;
  return copy;
}

/** Runs the product inside the test's process, and returns as much of a ChildProcess as that allows. */
export function startInProcess(args, { cwd, env }) {
  const streams = { stdin: new PassThrough(), stdout: new PassThrough(), stderr: new PassThrough() };
  let hasExited = false;
  const run = Object.assign(new EventEmitter(), streams, {
    argv: [process.execPath, MAIN, ...args],
    execArgv: [],
    env: Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined)),
    exitCode: undefined,
    cwd: () => cwd,
    exit(code = run.exitCode) {
      [hasExited, run.exitCode] = [true, code];
      throw new Error("The product called process.exit.");
    },
  });
  const child = Object.assign(new EventEmitter(), streams, {
    kill(signal = "SIGTERM") {
      if (signal === "SIGKILL") throw new Error("Only a real process can be killed. Use startServerProcess.");
      return run.emit(signal);
    },
  });
  const copy = takeCopy(run);
  copy.product
    .run()
    .catch((error) => hasExited || copy.product.fail(error))
    .finally(() => {
      copy.isBusy = false;
      streams.stdout.end();
      streams.stderr.end();
      child.emit("exit", run.exitCode ?? 0, null);
    });
  return child;
}
