import { useEffect, useRef, useState } from "react"
import { useMember } from "../../api/overview.js"
import { useHubMutation } from "../../api/queries.js"
import { Button } from "../../components/button.js"
import { ErrorAlert } from "../../components/feedback.js"
import { TextArea } from "../../components/text-area.js"
import { useDraft } from "../../hooks/use-draft.js"
import { useSendText } from "../../hooks/use-send-text.js"
import { Link, threadPath } from "../../lib/router.js"

/** A direct message to the agent, written beside its last words. The draft outlasts its stall, and a rename. */
export function ReplyField({ name, hasFocus }: { name: string; hasFocus: boolean }) {
  const firstName = useMember(name)?.formerNames[0] ?? name
  const draft = useDraft(`agent ${firstName}`, { text: "" })
  const { mutate, isPending, error } = useHubMutation()
  const [receipt, setReceipt] = useState<{ id: string; notes: string[] } | null>(null)
  const { text } = draft.value
  const field = useRef<HTMLTextAreaElement>(null)
  useEffect(() => {
    // The sheet opens, and takes the focus, only after this effect.
    if (hasFocus) requestAnimationFrame(() => field.current?.focus())
  }, [hasFocus])

  const send = useSendText(draft, async (text) => {
    const sent = await mutate("send", { to: name, text }, draft)
    setReceipt(sent)
    return sent !== null
  })

  return (
    <form className="reply-field stack" onSubmit={send}>
      <ErrorAlert error={error} />
      <p className="muted small" role="status">
        {receipt && !error && (
          <>
            <Link to={threadPath(receipt.id)}>Sent</Link>. {receipt.notes.join(" ")}
          </>
        )}
      </p>
      <div className="row">
        <TextArea
          className="grow"
          aria-label={`Message to ${name}`}
          placeholder={`Message to ${name}`}
          ref={field}
          value={text}
          onChange={({ target }) => draft.set({ text: target.value })}
        />
        <Button type="submit" variant="primary" disabled={!text.trim()} aria-disabled={isPending}>
          Send
        </Button>
      </div>
    </form>
  )
}
