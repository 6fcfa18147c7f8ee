// The layers of docs/architecture.md, top first. Imports run down, and never sideways.
const LAYERS = [
  ["entry"],
  ["hosts"],
  ["app"],
  ["features/projects", "features/threads", "features/books"],
  ["sync"],
  ["models"],
  ["context"],
  ["search"],
  ["storage"],
  ["tool"],
  ["config"],
  ["lib"],
];

const layerRules = LAYERS.slice(1).flatMap((layer, index) =>
  layer.map((part) => {
    const barred = LAYERS.slice(0, index + 2)
      .flat()
      .filter((other) => other !== part);
    return {
      name: `${part}-imports-downwards`,
      from: { path: `^src/${part}/` },
      to: { path: `^src/(${barred.join("|")})/` },
    };
  }),
);

const onlyIn = (part, packages) => ({
  name: `only-${part}-knows-its-library`,
  from: { pathNot: `^src/${part}/` },
  to: { path: `node_modules/(${packages.join("|")})/` },
});

export default {
  forbidden: [
    ...layerRules,
    onlyIn("entry/mcp", ["@modelcontextprotocol"]),
    onlyIn("models", ["ai", "@ai-sdk"]),
    onlyIn("storage", ["kysely", "pg", "@photostructure"]),
    { name: "no-cycles", from: {}, to: { circular: true } },
    { name: "no-unresolved", from: {}, to: { couldNotResolve: true } },
  ].map((rule) => ({ severity: "error", ...rule })),
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default", "types"] },
  },
};
