import { type RefObject, useState } from "react"
import { kindsWhere, PRIORITIES } from "../../../src/contract/kinds.js"
import { useMember } from "../../api/overview.js"
import { useHubMutation, useHubQuery } from "../../api/queries.js"
import { Button, IconButton } from "../../components/button.js"
import { ErrorAlert } from "../../components/feedback.js"
import { Select } from "../../components/select.js"
import { TextArea } from "../../components/text-area.js"
import { useSendText } from "../../hooks/use-send-text.js"
import { humanize } from "../../lib/format.js"
import { describeKind } from "../messages/kinds.js"
import { EMPTY_MESSAGE, type MessageDraft, type ReplyTarget } from "./message-draft.js"
import { RecipientSelect } from "./recipient-select.js"
import { useMentions } from "./use-mentions.js"

const KINDS = kindsWhere(({ composer }) => composer === "always")
const REPLY_KINDS = kindsWhere(({ composer }) => composer === "in replies")

interface Props {
  draft: MessageDraft
  textArea: RefObject<HTMLTextAreaElement | null>
  /** The recipient. Null shows a menu of recipients. */
  to: string | null
  /** In a thread, what a reply answers unless the user picks another message. */
  latest: ReplyTarget | null
}

export function Composer({ draft, textArea, to: fixedTo, latest }: Props) {
  const { text, kind, priority } = draft.value
  const [notes, setNotes] = useState<string[]>([])
  const { mutate, isPending, error } = useHubMutation()
  const replyTo = draft.value.replyTo ?? latest
  // From the moment that the user turns to the field, a new message no longer changes what they answer.
  const mentions = useMentions(textArea, text, (text) => draft.set({ text, replyTo }))
  const pickedTo = useMember(draft.value.to)?.name ?? draft.value.to
  const to = fixedTo ?? pickedTo
  const kinds = [...(replyTo ? REPLY_KINDS : []), ...KINDS]
  const offeredKind = kinds.find((offered) => offered === kind)
  const isInDoubt = !isPending && !error && text !== "" && draft.attempt() !== undefined

  async function deliver(text: string): Promise<boolean> {
    const address = replyTo ? { replyTo: replyTo.id } : { to }
    const receipt = await mutate("send", { ...address, text, kind: offeredKind, priority }, draft)
    if (!receipt) return false
    setNotes(receipt.duplicate ? ["That had been sent already."] : receipt.notes)
    document.querySelector("[data-newest-last]")?.scrollTo({ top: 0 })
    return true
  }

  /** A next line goes where the last one went: to the same member, and in a thread to the same message. */
  function reset(): void {
    const goesOn = latest && replyTo && document.activeElement === textArea.current
    const next = replyTo && fixedTo === null ? replyTo.otherwise : draft.read().to
    draft.set({ ...EMPTY_MESSAGE, to: next, replyTo: goesOn ? { ...replyTo, isPicked: false } : null })
  }

  const send = useSendText(draft, deliver, reset)

  return (
    <form className="composer" onSubmit={send}>
      <ErrorAlert error={error} />
      <p className="send-notes meta" role="status">
        {isInDoubt ? "This may have been sent already. Sending it again makes no double." : !text && notes.join(" ")}
      </p>
      <div className="composer-box card">
        {mentions.popover}
        {replyTo && (
          <ReplyPreview
            target={replyTo}
            onCancel={() => draft.set({ replyTo: null, ...(text && { to: replyTo.otherwise }) })}
          />
        )}
        {fixedTo === null && !replyTo && <RecipientSelect value={pickedTo} onChange={(to) => draft.set({ to })} />}
        <TextArea
          ref={textArea}
          aria-label="Message"
          placeholder={replyTo ? "Write a reply" : `Write to ${to}`}
          data-hotkey="c"
          value={text}
          {...mentions.textAreaProps}
          onFocus={() => draft.set({ replyTo: draft.read().replyTo ?? latest })}
          onBlur={(event) => {
            mentions.textAreaProps.onBlur?.(event)
            if (!text && !replyTo?.isPicked) draft.set({ replyTo: null })
          }}
        />
        <div className="row">
          <Select
            aria-label="Kind"
            emptyLabel={replyTo ? "Reply" : "Message"}
            options={kinds}
            format={(kind) => describeKind(kind).title}
            value={offeredKind ?? ""}
            onChange={(kind) => draft.set({ kind })}
          />
          <Select
            aria-label="Priority"
            options={PRIORITIES}
            format={(priority) => (priority === "normal" ? "Normal priority" : humanize(priority))}
            value={priority}
            onChange={(priority) => draft.set({ priority })}
          />
          <Button type="submit" variant="primary" disabled={!text.trim()} aria-disabled={isPending}>
            Send
          </Button>
        </div>
      </div>
    </form>
  )
}

function ReplyPreview({
  target: { id, from, summary, isPicked },
  onCancel,
}: {
  target: ReplyTarget
  onCancel(): void
}) {
  const isWithdrawn = useHubQuery("show", { id }).data?.withdrawn
  return (
    <div className="reply-preview row meta">
      <span className="truncate grow">
        Replying to {from}
        {isWithdrawn && <span className="amber">, who has withdrawn it</span>}: {summary}
      </span>
      {isPicked && <IconButton icon="close" label="Don't reply" onClick={onCancel} />}
    </div>
  )
}
