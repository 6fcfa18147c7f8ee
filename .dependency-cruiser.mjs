// The layers of docs/architecture.md, top first. Imports run down, and never sideways.
const LAYERS = [
  ["cli", "mcp", "web"],
  ["app"],
  ["projects", "threads", "books"],
  ["remotes"],
  ["models"],
  ["recall"],
  ["journal"],
];

const layerRules = LAYERS.flatMap((layer, index) =>
  layer.map((part) => {
    const barred = LAYERS.slice(0, index + 1)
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
    {
      name: "the-base-imports-no-part",
      from: { path: "^src/(text/|(?!main)[^/]+$)" },
      to: { path: `^src/(${LAYERS.flat().join("|")})/` },
    },
    onlyIn("mcp", ["@modelcontextprotocol"]),
    onlyIn("models", ["ai", "@ai-sdk"]),
    onlyIn("journal", ["kysely", "pg", "@photostructure"]),
    { name: "no-cycles", from: {}, to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } } },
    { name: "no-unresolved", from: {}, to: { couldNotResolve: true } },
  ].map((rule) => ({ severity: "error", ...rule })),
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default", "types"] },
  },
};
