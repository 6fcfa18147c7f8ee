import { closeSync, existsSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";

/*
 * Reads rows straight from a SQLite file's pages (https://www.sqlite.org/fileformat.html). SQLite finds rows through
 * a table's root, so one bad page hides all that are under it, and a bad first page hides everything.
 */

/** SQLite's default, with which every store is made. The header that would say so may be what is damaged. */
const PAGE_BYTES = 4096;
const TABLE_LEAF = 0x0d;
const MAX_LOCAL_BYTES = PAGE_BYTES - 35;
const MIN_LOCAL_BYTES = Math.floor(((PAGE_BYTES - 12) * 32) / 255) - 23;
const LOG_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
/** By a value's serial type. */
const NUMBER_BYTES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0];

export type Cell = (string | number | null)[];
type ReadPage = (number: number) => Buffer;

const decoder = new TextDecoder("utf-8", { fatal: true });

function readVarint(bytes: Buffer, start: number): [value: number, end: number] {
  for (let [value, at] = [0, start]; ; ) {
    const byte = bytes.readUInt8(at++);
    value = value * 128 + (byte & 0x7f);
    if (byte < 0x80) return [value, at];
  }
}

function readValues(record: Buffer): Cell {
  const values: Cell = [];
  const [headerBytes, firstType] = readVarint(record, 0);
  for (let [at, start] = [firstType, headerBytes]; at < headerBytes; ) {
    const [type, next] = readVarint(record, at);
    const size = NUMBER_BYTES[type] ?? Math.floor((type - 12) / 2);
    if (type >= 12) values.push(decoder.decode(record.subarray(start, start + size)));
    else if (type >= 8) values.push(type - 8);
    else values.push(size >= 1 && size <= 6 ? record.readIntBE(start, size) : null);
    [at, start] = [next, start + size];
  }
  return values;
}

/** A row's id, then its values. A long row goes on in a chain of other pages. */
function readCell(page: Buffer, start: number, readPage: ReadPage): Cell {
  const [size, afterSize] = readVarint(page, start);
  const [rowId, at] = readVarint(page, afterSize);
  const rest = MIN_LOCAL_BYTES + ((size - MIN_LOCAL_BYTES) % (PAGE_BYTES - 4));
  const local = size <= MAX_LOCAL_BYTES ? size : rest <= MAX_LOCAL_BYTES ? rest : MIN_LOCAL_BYTES;
  const parts = [page.subarray(at, at + local)];
  const seen = new Set<number>();
  for (let [left, link] = [size - local, page.subarray(at + local)]; left > 0; left -= PAGE_BYTES - 4) {
    const next = link.readUInt32BE(0);
    if (next === 0 || seen.has(next)) throw new RangeError("The chain of pages is broken");
    seen.add(next);
    link = readPage(next);
    parts.push(link.subarray(4));
  }
  return [rowId, ...readValues(Buffer.concat(parts, size))];
}

/** The pages that committed transactions have put in the write-ahead log, which are newer than the file's. */
function readLog(path: string): Map<number, Buffer> {
  const log = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  const frameBytes = FRAME_HEADER_BYTES + PAGE_BYTES;
  const frames: Buffer[] = [];
  for (let at = LOG_HEADER_BYTES; at + frameBytes <= log.length; at += frameBytes) {
    const hasLogsSalt = log.subarray(at + 8, at + 16).equals(log.subarray(16, 24));
    if (hasLogsSalt) frames.push(log.subarray(at, at + frameBytes));
  }
  const committed = frames.slice(0, frames.findLastIndex((frame) => frame.readUInt32BE(4) > 0) + 1);
  return new Map(committed.map((frame) => [frame.readUInt32BE(0), frame.subarray(FRAME_HEADER_BYTES)]));
}

function attempt<Result>(read: () => Result): Result[] {
  try {
    return [read()];
  } catch {
    return [];
  }
}

/** Every row of every table that can still be read. Rows that were deleted may be among them. */
export function* scanRows(path: string): Generator<Cell> {
  const logged = readLog(`${path}-wal`);
  const file = openSync(path, "r");
  const readPage: ReadPage = (number) => {
    const page = logged.get(number) ?? Buffer.alloc(PAGE_BYTES);
    if (!logged.has(number)) readSync(file, page, 0, PAGE_BYTES, (number - 1) * PAGE_BYTES);
    return page;
  };
  try {
    const stored = Array.from({ length: Math.ceil(fstatSync(file).size / PAGE_BYTES) }, (_, index) => index + 1);
    for (const number of new Set([...stored, ...logged.keys()])) {
      const [page] = attempt(() => readPage(number));
      const cells = page?.[0] === TABLE_LEAF ? Math.min(page.readUInt16BE(3), PAGE_BYTES / 4) : 0;
      for (let cell = 0; page && cell < cells; cell++)
        yield* attempt(() => readCell(page, page.readUInt16BE(8 + 2 * cell), readPage));
    }
  } finally {
    closeSync(file);
  }
}
