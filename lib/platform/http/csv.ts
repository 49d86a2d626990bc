import { stringify } from "csv-stringify/sync";
import { streamedAttachment } from "./attachment";

export type CsvCell = string | number | boolean | null | undefined;
type Rows = Iterable<readonly CsvCell[]> | AsyncIterable<readonly CsvCell[]>;

/** Wider than the library's own rule, since a spreadsheet may trim a cell before it looks for a formula. */
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

function csvLine(row: readonly CsvCell[]): string {
  return stringify([[...row]], {
    quoted_string: true,
    record_delimiter: "windows",
    cast: { boolean: String, string: (text) => (FORMULA.test(text) ? `'${text}` : text) },
  });
}

export async function* csvLines(columns: readonly string[], rows: Rows): AsyncGenerator<string> {
  yield `${stringify([[...columns]], { eof: false })}\r\n`;
  for await (const row of rows) yield csvLine(row);
}

/** Rows are asked for only as fast as the client reads. Text that a spreadsheet would run gets a leading `'`. */
export function csvResponse(filename: string, columns: readonly string[], rows: Rows): Response {
  return streamedAttachment(filename, "text/csv; charset=utf-8", csvLines(columns, rows));
}
