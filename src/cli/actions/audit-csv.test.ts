import { expect, test } from "vitest"
import { asTextCell } from "./audit-csv.js"

test.each([
  ["tess", "tess"],
  ["=1+1", "'=1+1"],
  ["-rf", "'-rf"],
  [" @SUM(A1)", `"' @SUM(A1)"`],
  ["1e5", "'1e5"],
  ["007", "'007"],
  ['{"tags":["a;=cmd()"]}', `"{""tags"":[""a;'=cmd()""]}"`],
  ["a\r\n=b", `"a\\u000d\n'=b"`],
])("a spreadsheet takes %j for text", (text, cell) => expect(asTextCell(text)).toBe(cell))
