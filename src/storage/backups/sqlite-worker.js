const { parentPort, workerData } = require("node:worker_threads");

const { DatabaseSync } = require(workerData.driver);
const database = new DatabaseSync(workerData.path, { timeout: 30_000 });
try {
  const results = workerData.statements.map(([sql, ...values]) => database.prepare(sql).all(...values));
  parentPort.postMessage(results.at(-1));
} finally {
  database.close();
}
