import { readFileSync } from "node:fs"
import { parse } from "jsonc-parser"

// Apart from the other readers, so that no hook has to load the parser.

export function readJsonWithComments(path: string): unknown {
  try {
    return parse(readFileSync(path, "utf8"))
  } catch {
    return undefined
  }
}
