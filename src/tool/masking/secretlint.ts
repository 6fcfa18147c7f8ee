import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { Credential } from "./shapes.ts";

/** These cover a whole URL or the wrong stretch, or read files; and a comment must not switch masking off. */
const LEFT_OUT = /-(?:aws|gcp|basicauth|database-connection-string|privatekey|filter-comments)$/;

const config = {
  rules: rules.filter(({ meta }) => !LEFT_OUT.test(meta.id)).map((rule) => ({ id: rule.meta.id, rule })),
};

// It would keep its timings of every text for as long as the process lives.
secretLintProfiler.setEnabled(false);

/** The tokens that secretlint's rules find in a text. */
export async function lint(content: string): Promise<Credential[]> {
  const { messages } = await lintSource({
    source: { content, filePath: "text", contentType: "text" },
    options: { config, noPhysicFilePath: true },
  });
  // Of a webhook's address, only the last part is secret.
  const tokens = messages.filter(({ messageId }) => messageId !== "IncomingWebhook");
  return tokens.map(({ range: [start, end], ruleId }) => ({
    start,
    end,
    kind: `${ruleId.replace(/.*-rule-/, "")} token`,
  }));
}
