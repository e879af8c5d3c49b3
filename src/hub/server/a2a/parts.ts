import { Part } from "@a2a-js/sdk"
import { ContentTypeNotSupportedError } from "@a2a-js/sdk/errors"
import type { Message } from "../../../contract/message.js"
import type { Caller, Input } from "../../../contract/operations.js"
import { formatBody } from "../../../contract/wording/frame.js"
import { EarshotError } from "../../../core/errors.js"
import { MAX_SNAPSHOT_BYTES } from "../../../core/limits.js"
import { withCommas } from "../../../core/text.js"

type Content = Pick<Input<"send">, "text" | "data" | "ref" | "snapshot">

/** A2A parts as a message's content. What a message can't carry is refused, never dropped. */
export function contentOf(parts: readonly Part[]): Content {
  const texts: string[] = []
  const data: unknown[] = []
  const files: Content[] = []
  for (const { content, filename } of parts) {
    if (!content) throw new EarshotError("invalid_input", "a part has none of text, data, url and raw.")
    if (content.$case === "text") texts.push(content.value)
    else if (content.$case === "data") data.push(content.value)
    else if (content.$case === "url") files.push({ ref: { type: "url", value: content.value } })
    else files.push(attached(filename || "attachment", content.value))
  }
  if (files.length > 1)
    throw new ContentTypeNotSupportedError("a message carries one file or url. Name the others in its text.")
  return { text: texts.join("\n\n"), data: data.length > 1 ? data : data[0], ...files[0] }
}

function attached(name: string, bytes: Buffer): Content {
  if (bytes.length <= MAX_SNAPSHOT_BYTES)
    return { ref: { type: "file", value: name }, snapshot: { base64: bytes.toString("base64") } }
  throw new EarshotError(
    "too_large",
    `the file is past the limit of ${withCommas(MAX_SNAPSHOT_BYTES)} bytes.`,
    "Send its address as a url part.",
  )
}

/** A message as A2A parts, except for its file, which `fileOf` gives. */
export function partsOf(message: Message): Part[] {
  const { text, data, ref } = message
  const url = ref?.type === "url" ? ref.value : null
  const body = formatBody({ ...message, data: null, tags: [], ref: url ? null : ref })
  // Plain text is passed on exactly as written, with its last newline.
  const words = body === text.trimEnd() ? text : body
  return [words && { text: words }, data !== null && { data, mediaType: "application/json" }, url && { url }]
    .filter(Boolean)
    .map(Part.fromJSON)
}

export async function fileOf(caller: Caller, { id, snapshot }: Message): Promise<Part[]> {
  if (!snapshot?.kept) return []
  const { path, content, encoding } = await caller.call("snapshot", { id })
  const mediaType = encoding === "utf8" ? "text/plain" : "application/octet-stream"
  return [Part.fromJSON({ raw: Buffer.from(content, encoding).toString("base64"), filename: path, mediaType })]
}
