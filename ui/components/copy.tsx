import { type ReactNode, useState } from "react"
import { printable } from "../../src/core/text.js"
import { Button, IconButton } from "./button.js"
import { Dialog } from "./dialog.js"
import { CodeBlock } from "./markdown.js"

/** Unlike `navigator.clipboard`, the copy command works without TLS too, as on a phone at home. */
function copy(text: string): boolean {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text)
    event.preventDefault()
  }
  addEventListener("copy", fill)
  const isCopied = document.execCommand("copy")
  removeEventListener("copy", fill)
  return isCopied
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const [last, setLast] = useState<{ text: string; isCopied: boolean } | null>(null)
  const outcome = last?.isCopied ? "Copied" : "The browser refused"
  return (
    <Button onClick={() => setLast({ text, isCopied: copy(text) })}>{last?.text === text ? outcome : label}</Button>
  )
}

/** Characters that a terminal would act on are spelt out in the copy too, so that it is what the user saw. */
export function RawText({ text }: { text: string }) {
  const shown = printable(text.replace(/\r\n?/g, "\n"))
  return (
    <div className="raw-text stack">
      <CodeBlock>{shown}</CodeBlock>
      <CopyButton text={shown} />
    </div>
  )
}

/** Opens its children, which hold a `RawText`. They are rendered only then. */
export function RawTextButton({ children }: { children: ReactNode }) {
  const [isOpen, setIsOpen] = useState(false)
  return (
    <>
      <IconButton icon="code" label="Show the raw text" onClick={() => setIsOpen(true)} />
      {isOpen && (
        <Dialog title="Raw text" onClose={() => setIsOpen(false)}>
          {children}
        </Dialog>
      )}
    </>
  )
}
