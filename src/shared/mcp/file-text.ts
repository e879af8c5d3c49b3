import type { Output } from "../../contract/operations.js"
import { decodeText } from "../../core/decode.js"
import { counted } from "../../core/text.js"

/** The text of a file that came with a message, or a note that it isn't text. */
export function fileText({ encoding, content, size }: Output<"snapshot">): string {
  try {
    return decodeText(Buffer.from(content, encoding), "the file").trimEnd()
  } catch {
    return `(${counted(size, "byte")} that are not text. earshot open ID prints them.)`
  }
}
