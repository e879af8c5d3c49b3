import { useState } from "react"
import { useHubQuery } from "../../api/queries.js"
import type { Entry } from "../../api/types.js"
import { IconButton } from "../../components/button.js"
import { RawText } from "../../components/copy.js"
import { Dialog } from "../../components/dialog.js"
import { QueryFallback } from "../../components/feedback.js"

/** Opens the whole of a message as it was written. */
export function RawMessageButton({ entry }: { entry: Entry }) {
  const [isOpen, setIsOpen] = useState(false)
  return (
    <>
      <IconButton icon="code" label="Show the raw text" onClick={() => setIsOpen(true)} />
      {isOpen && (
        <Dialog title="Raw text" onClose={() => setIsOpen(false)}>
          <WholeText entry={entry} />
        </Dialog>
      )}
    </>
  )
}

function WholeText({ entry }: { entry: Entry }) {
  const { data, error } = useHubQuery("show", { id: entry.id }, { enabled: entry.isCut, meta: { isLive: false } })
  const whole = entry.isCut ? data : entry
  if (!whole) return <QueryFallback error={error} />
  return <RawText text={[whole.text, whole.display].filter(Boolean).join("\n\n")} />
}
