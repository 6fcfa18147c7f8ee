// JSON Schema as Markdown tables. An argument or a field without a description is an error.

/** These mean the same in every tool that has them. */
const SHARED_ARGUMENTS = {
  cursor: "The `next_cursor` of the page before.",
  max_tokens: "The most tokens that the result may take, from 50 to 20,000.",
};

const code = (text) => `\`${text}\``;
export const link = (title) => `[${title}](#${title.toLowerCase().replaceAll(" ", "-")})`;

export function renderTable(head, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line)].join("\n");
}

function requireMeaning(meaning, owner, name) {
  if (meaning?.trim()) return meaning;
  throw new Error(`${owner}: ${name} has no description. Give a result's field one, and an argument .meta({ doc }).`);
}

/** The forms that a value may take. */
export const listForms = (schema) => schema.anyOf?.flatMap(listForms) ?? [schema];

function nameType(schema) {
  if (schema.title) return link(schema.title);
  if (schema.anyOf) return [...new Set(schema.anyOf.map(nameType))].join(" or ");
  if ("const" in schema) return code(schema.const);
  if (schema.enum) return schema.enum.map(code).join(", ");
  return schema.items ? `list of ${nameType(schema.items)}` : [schema.type].flat().join(" or ");
}

export function renderArguments(tool, { properties = {}, required = [] }) {
  const rows = Object.entries(properties).map(([name, schema]) => [
    code(name),
    nameType(schema),
    required.includes(name) ? "required" : "default" in schema ? code(schema.default) : "",
    requireMeaning(schema.doc ?? schema.description ?? SHARED_ARGUMENTS[name], tool, name),
  ]);
  return rows.length > 0 ? renderTable(["Argument", "Type", "Default", "Meaning"], rows) : "It takes no arguments.";
}

/** A row for each field of some objects, and for those inside it. An object with a title goes to `named` instead. */
function listFields(owner, objects, prefix, named) {
  const names = new Set(objects.flatMap(({ properties = {} }) => Object.keys(properties)));
  return [...names].flatMap((name) => {
    const path = prefix + name;
    const schemas = objects.flatMap(({ properties }) => properties?.[name] ?? []);
    const meanings = schemas.map((schema) =>
      requireMeaning(schema.description ?? schema.anyOf?.[0].description, owner, path),
    );
    const isAlways = objects.every(({ required }) => required?.includes(name));
    const values = schemas.flatMap(listForms);
    const inner = values.flatMap((value) => listForms(value.items ?? value)).filter(({ properties }) => properties);
    for (const object of inner) if (object.title) named.set(object.title, object);
    const unnamed = inner.filter(({ title }) => !title);
    return [
      [code(path), nameType({ anyOf: schemas }), isAlways ? "yes" : "", [...new Set(meanings)].join(" ")],
      ...listFields(owner, unnamed, values.some(({ items }) => items) ? `${path}[].` : `${path}.`, named),
    ];
  });
}

export function renderFields(owner, object, named = new Map()) {
  return renderTable(["Field", "Type", "Always", "Meaning"], listFields(owner, [object], "", named));
}
