import { TextDecoder } from "@exodus/bytes/encoding.js";
import { Tokenize } from "rtf-stream-parser";
import type { Token } from "rtf-stream-parser/dist/src/tokenize.js";
import { InputError } from "../../../../lib/errors.ts";
import type { Document } from "../blocks.ts";
import {
  type Look,
  markQuotations,
  type Paragraph,
  type Run,
  readPlain,
  readStyleName,
  toBlocks,
  toNote,
} from "./paragraphs.ts";
import { goDeeper } from "./xml.ts";

const TOKEN = { groupStart: 0, groupEnd: 1, control: 2, text: 3 };
const MIN_INDENT_TWIPS = 360;
const CHARACTERS = new Map(
  Object.entries({
    line: "\n",
    tab: " ",
    cell: " ",
    emdash: "—",
    endash: "–",
    lquote: "‘",
    rquote: "’",
    ldblquote: "“",
    rdblquote: "”",
    bullet: "•",
    emspace: " ",
    enspace: " ",
    "~": "\u00a0",
    _: "\u2011",
    "\\": "\\",
    "{": "{",
    "}": "}",
  }),
);
const SWITCHES = new Map<string, keyof Look>([
  ["i", "isItalic"],
  ["b", "isBold"],
  ["strike", "isStruck"],
  ["striked", "isStruck"],
  ["v", "isHidden"],
]);
/** The groups whose text is not the body's. Those that begin with `\*` are not either. */
const DESTINATION =
  /^(?:fonttbl|colortbl|stylesheet|info|title|author|footnote|annotation|pict|object|fldinst|(?:header|footer)[lrf]?|listtext|xe|tc|shptxt|shprslt|pntext|nonshppict)$/;
const ENCODINGS: Record<number, string> = {
  932: "shift_jis",
  936: "gbk",
  949: "euc-kr",
  950: "big5",
  10000: "macintosh",
  65001: "utf-8",
};
/** The code page of each of a font's character sets. */
const CODE_PAGES: Record<number, number> = {
  77: 10000,
  128: 932,
  129: 949,
  134: 936,
  136: 950,
  161: 1253,
  162: 1254,
  163: 1258,
  177: 1255,
  178: 1256,
  186: 1257,
  204: 1251,
  222: 874,
  238: 1250,
};

/** What holds until its group ends. */
interface State {
  look: Look;
  layout: { left?: number; first?: number; style?: number; outline?: number; isCentred?: boolean; opensPage?: boolean };
  destination?: string | undefined;
  /** Where the text goes. */
  runs: Run[];
  font?: number;
  isDeleted?: boolean;
  /** How many characters after a Unicode one are only its stand-in. */
  standIns: number;
}

class RtfReader {
  readonly paragraphs: Paragraph[] = [];
  readonly remarks: Paragraph[] = [];
  readonly about: Record<string, string> = {};
  readonly changesBy: string[] = [];
  readonly #body: Run[] = [];
  readonly #stack: State[] = [];
  readonly #styleNames = new Map<number | undefined, string>();
  readonly #fontPages = new Map<number | undefined, number | undefined>();
  #state: State = { look: {}, layout: {}, runs: this.#body, standIns: 1 };
  #codePage = 1252;
  /** A character may be written as several escaped bytes. */
  #bytes: Uint8Array[] = [];
  #toSkip = 0;
  #opensPage = false;

  get isWhole(): boolean {
    return this.#stack.length === 0;
  }

  read({ type, word = "", param, data }: Token): void {
    if (type === TOKEN.text || word === "'") {
      if (data) this.#bytes.push(data.subarray(this.#toSkip));
      this.#toSkip = Math.max(0, this.#toSkip - (data?.length ?? 0));
      return;
    }
    this.#decode();
    this.#toSkip = 0;
    if (type === TOKEN.groupStart) {
      goDeeper(this.#stack.push(this.#state));
      this.#state = {
        ...this.#state,
        layout: { ...this.#state.layout },
        ...(this.#state.destination === "stylesheet" && { runs: [] }),
      };
    } else if (type === TOKEN.groupEnd) this.#endGroup();
    else this.#obey(word, param);
  }

  #add(text: string): void {
    if (!this.#state.isDeleted) this.#state.runs.push({ ...this.#state.look, text: text.replace("\u2028", "\n") });
  }

  #decode(): void {
    if (this.#bytes.length === 0) return;
    const page = this.#fontPages.get(this.#state.font) ?? this.#codePage;
    this.#add(new TextDecoder(ENCODINGS[page] ?? `windows-${page}`).decode(Buffer.concat(this.#bytes.splice(0))));
  }

  #endGroup(): void {
    if (this.#stack.length === 1) this.#endParagraph();
    const { destination, runs, layout } = this.#state;
    this.#state = this.#stack.pop() ?? this.#state;
    if (runs === this.#state.runs) return;
    const text = readPlain(runs);
    if (destination === "stylesheet" && layout.style) this.#styleNames.set(layout.style, text.replace(/;$/, ""));
    if (destination === "title" || destination === "author") this.about[destination] = text;
    if (destination === "footnote") this.remarks.push(toNote(this.remarks.length + 1, this.#body, text));
    if (destination === "shptxt") this.remarks.push({ runs: [{ text }], matter: "Text boxes" });
    if (destination === "annotation") this.remarks.push({ runs: [{ text }], matter: "Comments" });
  }

  #endParagraph(): void {
    const { layout, runs, isDeleted } = this.#state;
    if (runs !== this.#body || isDeleted) {
      this.#add(" ");
      return;
    }
    const { left = 0, first = 0, outline = 9, isCentred, opensPage } = layout;
    this.paragraphs.push({
      runs: runs.splice(0),
      level: outline < 6 ? outline + 1 : undefined,
      isCentred,
      opensPage: opensPage || this.#opensPage,
      isIndented: left >= MIN_INDENT_TWIPS && first >= 0,
      ...readStyleName(this.#styleNames.get(layout.style) ?? ""),
    });
    this.#opensPage = false;
  }

  #obey(word: string, param: number | undefined): void {
    const state = this.#state;
    const [character, look] = [CHARACTERS.get(word), SWITCHES.get(word)];
    if (character) this.#add(character);
    else if (look) state.look = { ...state.look, [look]: param !== 0 };
    else if (word === "*" || DESTINATION.test(word)) Object.assign(state, { destination: word, runs: [] });
    else if (/^(?:par|row)$/.test(word)) this.#endParagraph();
    else if (word === "page" || word === "sect") {
      this.#endParagraph();
      this.#opensPage = true;
    } else if (word === "u") {
      this.#add(String.fromCharCode(param ?? 0xfffd));
      this.#toSkip = state.standIns;
    } else if (word === "uc") state.standIns = param ?? 1;
    else if (word === "plain") Object.assign(state, { look: {}, isDeleted: false });
    else if (word === "deleted" || word === "revised") {
      state.isDeleted = word === "deleted" ? param !== 0 : state.isDeleted;
      if (param !== 0) this.changesBy.push("Unknown");
    } else if (word === "ansicpg") this.#codePage = param || this.#codePage;
    else if (word === "mac") this.#codePage = 10000;
    else if (word === "f") state.font = param;
    else if (word === "fcharset") this.#fontPages.set(state.font, CODE_PAGES[param ?? 0]);
    else if (word === "pard") state.layout = {};
    else if (word === "li") state.layout.left = param;
    else if (word === "fi") state.layout.first = param;
    else if (word === "s") state.layout.style = param;
    else if (word === "outlinelevel") state.layout.outline = param;
    else if (word === "pagebb") state.layout.opensPage = param !== 0;
    else if (/^q[clrj]$/.test(word)) state.layout.isCentred = word === "qc";
  }
}

/** Tracked changes read as accepted. `clean` may take a program's own marks out of each paragraph. */
export async function readRtf(
  path: string,
  bytes: Uint8Array,
  clean = (paragraphs: Paragraph[]): Paragraph[] => paragraphs,
): Promise<Document> {
  if (!/^(?:\ufeff|\s)*\{\\rtf/.test(Buffer.from(bytes.subarray(0, 20)).toString()))
    throw new InputError(`${path} is not RTF.`);
  const reader = new RtfReader();
  const tokens = new Tokenize();
  // The tokenizer passes over a line end after a backslash, which is how a Mac ends each paragraph.
  tokens.end(
    Buffer.from(
      Buffer.from(bytes)
        .toString("latin1")
        .replace(/\\(\\|\r?\n|\r)/g, (whole, next) => (next === "\\" ? whole : "\\par ")),
      "latin1",
    ),
  );
  try {
    for await (const token of tokens) reader.read(token);
  } catch (cause) {
    throw cause instanceof RangeError
      ? new InputError(`${path} is in a code page that cannot be read.`, { next: "Save it as DOCX.", cause })
      : cause;
  }
  if (!reader.isWhole) throw new InputError(`${path} is cut short.`);
  const { title, author } = reader.about;
  return {
    blocks: toBlocks([...clean(markQuotations(reader.paragraphs)), ...reader.remarks]),
    markup: { changesBy: reader.changesBy },
    title: title || undefined,
    author: author || undefined,
  };
}
