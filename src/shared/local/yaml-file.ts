import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml"
import type * as z from "zod"
import { foldSpelling } from "../../contract/fields.js"
import { kind as kindField } from "../../contract/message.js"
import { EarshotError, errorMessage } from "../../core/errors.js"
import { oneLine } from "../../core/text.js"
import { validate } from "../../core/validate.js"

export interface ParsedYaml<Value> {
  value: Value
  /** Makes an error that names the line of `path`, for a problem that is found after parsing. */
  problemAt(path: readonly PropertyKey[], message: string): EarshotError
}

/** Reads a YAML file that a person wrote. An error names the file, the line and the cause. */
export function parseYaml<Schema extends z.ZodType>(
  schema: Schema,
  source: string,
  file: string,
): ParsedYaml<z.output<Schema>> {
  const text = withoutTabIndents(withPlainSpacing(source))
  const lineCounter = new LineCounter()
  const errorAt = (offset: number, message: string) =>
    new EarshotError("invalid_settings", `${file}:${lineCounter.linePos(offset).line}: ${oneLine(message, 400)}`)
  const document = documentOf(text, lineCounter)
  if (!document) throw errorAt(0, "this is nested too deeply to be read.")
  const problemAt = (path: readonly PropertyKey[], message: string) => errorAt(offsetOf(document, path), message)

  const conflict = text.search(/^<{7} /m)
  if (conflict >= 0) throw errorAt(conflict, "this is a merge conflict that has not been resolved.")
  const fence = document.errors.length > 0 ? text.search(/^```/m) : -1
  if (fence >= 0) throw errorAt(fence, "this line of backticks belongs to Markdown. Take such lines out.")
  const [syntaxError] = document.errors
  if (syntaxError) throw errorAt(syntaxError.pos[0], `this is not valid YAML. ${syntaxError.message}.`)

  let written: unknown
  try {
    written = document.toJS()
  } catch (cause) {
    throw errorAt(0, `this is not valid YAML. ${errorMessage(cause)}.`)
  }
  const result = validate(schema, written ?? {}, { isSeldomUsed: true })
  if ("problem" in result) throw problemAt(result.problem.path, result.problem.message)
  return { value: result.value, problemAt }
}

/** Null if the text is nested too deeply for the stack, which the library sometimes reports and sometimes throws. */
function documentOf(text: string, lineCounter: LineCounter): Document | null {
  try {
    const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: "error" })
    return document.errors.some(({ code }) => code === "RESOURCE_EXHAUSTION") ? null : document
  } catch (cause) {
    if (cause instanceof RangeError) return null
    throw cause
  }
}

/** Replaces old Mac line ends, and the no-break spaces of text from a web page wherever they can only be layout. */
function withPlainSpacing(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/(?:^|[:,{[-])[ \u00a0]+/gm, (gap) => gap.replaceAll("\u00a0", " "))
}

/** YAML forbids tabs as indentation, but a file that is indented only with tabs is unambiguous. */
function withoutTabIndents(text: string): string {
  const mixesIndents = /^\t* +[^\s#]/m.test(text)
  return mixesIndents ? text : text.replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length))
}

/** Where the deepest part of `path` that is written in the file begins. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents
  let offset = 0
  for (const step of path) {
    const isStep = (key: unknown) =>
      isScalar(key) &&
      (foldSpelling(String(key.value)) === foldSpelling(String(step)) || kindField.safeParse(key.value).data === step)
    const pair = isMap(node) ? node.items.findLast(({ key }) => isStep(key)) : undefined
    node = isSeq(node) ? node.items[Number(step)] : pair?.value
    const start = pair?.key ?? node
    if (isNode(start)) offset = start.range?.[0] ?? offset
  }
  return offset
}
