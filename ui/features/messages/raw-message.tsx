import { useHubQuery } from "../../api/queries.js"
import type { Entry } from "../../api/types.js"
import { RawText, RawTextButton } from "../../components/copy.js"
import { QueryFallback } from "../../components/feedback.js"

/** Opens the whole of a message as it was written. */
export function RawMessageButton({ entry }: { entry: Entry }) {
  return (
    <RawTextButton>
      <WholeText entry={entry} />
    </RawTextButton>
  )
}

function WholeText({ entry }: { entry: Entry }) {
  const { data, error } = useHubQuery("show", { id: entry.id }, { enabled: entry.isCut, meta: { isLive: false } })
  const whole = entry.isCut ? data : entry
  if (!whole) return <QueryFallback error={error} />
  return <RawText text={[whole.text, whole.display].filter(Boolean).join("\n\n")} />
}
