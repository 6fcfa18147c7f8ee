/** Of reStructuredText and AsciiDoc, only what gives a record its outline is put into Markdown. The note keeps the original. */
type Rewrite = [RegExp, string];

const rewrite = (text: string, rewrites: Rewrite[]): string =>
  rewrites.reduce((result, [form, markdown]) => result.replace(form, markdown), text);

const toRow = (cells: string[]): string => `| ${cells.join(" | ")} |`;

function toTable(rows: string[][]): string {
  const [head = [], ...body] = rows.filter((cells) => cells.length > 0);
  return `\n${[head, head.map(() => "-"), ...body].map(toRow).join("\n")}\n\n`;
}

/** Levels go by the order in which each kind of underline first comes up. */
function convertRstHeadings(text: string): string {
  const styles: string[] = [];
  const heading = /^(?:(([=~^"'`#*+-])\2{2,})[ \t]*\n)? *(\S[^\n]*)\n([=~^"'`#*+-])\4{2,}[ \t]*$/gm;
  return text.replace(heading, (_, overline, _mark, title, underline) => {
    const style = `${underline}${overline ? "over" : ""}`;
    if (!styles.includes(style)) styles.push(style);
    return `\n${"#".repeat(Math.min(6, styles.indexOf(style) + 1))} ${title}\n`;
  });
}

function convertRstTables(text: string): string {
  const splitLines = (table: string, isRow: RegExp, gap: RegExp): string[][] =>
    table
      .split("\n")
      .filter((line) => isRow.test(line))
      .map((line) => line.split(gap).filter((cell) => cell.trim()));
  return text
    .replace(/^\+[-=+]+\+\n(?:[|+].*(?:\n|$))+/gm, (grid) => toTable(splitLines(grid, /^\|/, /\|/)))
    .replace(/^=+ +=[= ]*\n(?:.+(?:\n|$))+/gm, (simple) => toTable(splitLines(simple, /^[^=]/, / {2,}/)))
    .replace(/^\.\. list-table::.*\n(?:(?:[ \t].*)?\n)*/gm, (list) =>
      toTable(
        list
          .split(/^ +\* /m)
          .slice(1)
          .map((row) =>
            row
              .split(/^ *- /m)
              .slice(1)
              .map((cell) => cell.trim().replaceAll("\n", " ")),
          ),
      ),
    );
}

const RST: Rewrite[] = [
  [/^\.\. (?:note|warning|attention|important|caution|admonition)::/gm, ""],
  [/^\.\. (status|date)::/gim, "$1:"],
  // Comments, and directives such as code.
  [/^\.\.(?: .*)?(?:\n+[ \t].*)*/gm, ""],
  [/::\n(?:\n+[ \t].*)+/g, ":"],
  [/^ *:([\w -]{1,40}):(?=\s)/gm, "$1:"],
  [/:doc:`([^`<]{0,300})<([^`>]{1,300})>`/g, "[$1]($2.rst)"],
  [/:doc:`([^`]{1,300})`/g, "[$1]($1.rst)"],
  [/`([^`<]{1,300})<([^`>]{1,300})>`_+/g, "[$1]($2)"],
  [/:\w{1,20}:(?=`)/g, ""],
  [/^[ \t]+/gm, ""],
];

function convertAsciiDocTable(body: string): string {
  const split = (text: string): string[] =>
    text
      .split(/(?:^|\s)[a-z]?\||\|/)
      .slice(1)
      .map((cell) => cell.trim().replaceAll("\n", " "));
  // Cells may stand on lines of their own, with a blank line between rows.
  const [first = ""] = body.trim().split("\n");
  return toTable(
    body
      .trim()
      .split(split(first).length > 1 && !body.trim().includes("\n\n") ? "\n" : /\n{2,}|(?<=\|.*\|.*)\n/)
      .map(split),
  );
}

const ASCIIDOC: Rewrite[] = [
  [/^(\/{4,}|-{4,}|\.{4,})$.*?(?:^\1$|(?!.))/gms, ""],
  [/^(?:\/\/.*|\[.*\]|={4,}|\*{4,}|_{4,})$/gm, ""],
  [/^:revdate:/gm, "Date:"],
  [/^:([\w -]{1,40}):(?=\s)/gm, "$1:"],
  [/^([^:\n]{1,40})::(?=\s)/gm, "$1:"],
  [/^\.(?=\p{L})/gmu, "###### "],
  [/^(?:NOTE|WARNING|IMPORTANT|CAUTION): /gm, ""],
  [/(?:link:|xref:)([^\s[]{1,300})\[([^\]]{0,300})\]/g, "[$2]($1)"],
  [/<<([^,>]{1,300}),([^>]{1,300})>>/g, "[$2]($1)"],
  [/\[\.?line-through\]#([^#]{1,300})#/g, "~~$1~~"],
  [/^[*-] \[\*\]/gm, "- [x]"],
  [/ \+$/gm, ""],
];

export function toMarkdown(text: string, fileName: string): string {
  if (/\.rst$/i.test(fileName)) return rewrite(convertRstHeadings(convertRstTables(`${text}\n`)), RST);
  if (!/\.(?:adoc|asciidoc)$/i.test(fileName)) return text;
  const tabled = text.replace(/^\|={3,}$(.*?)^\|={3,}$/gms, (_, body) => convertAsciiDocTable(body));
  return rewrite(tabled, ASCIIDOC).replace(/^={1,6}(?= )/gm, (marks) => `\n${"#".repeat(marks.length)}`);
}
