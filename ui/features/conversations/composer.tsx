import { type FormEvent, useEffect, useRef, useState } from "react"
import { type Kind, kindsWhere, PRIORITIES, type Priority } from "../../../src/contract/kinds.js"
import { EVERYONE } from "../../../src/core/names.js"
import { oneLine } from "../../../src/core/text.js"
import { useActiveMembers, useOverview } from "../../api/overview.js"
import { useHubMutation, useHubQuery } from "../../api/queries.js"
import type { Entry } from "../../api/types.js"
import { Button, IconButton } from "../../components/button.js"
import { ErrorAlert } from "../../components/feedback.js"
import { Select } from "../../components/select.js"
import { TextArea } from "../../components/text-area.js"
import { useDraft } from "../../hooks/use-draft.js"
import { humanize } from "../../lib/format.js"
import { describeKind } from "../messages/kinds.js"
import { useMentions } from "./use-mentions.js"

const KINDS = kindsWhere(({ composer }) => composer === "always")
const REPLY_KINDS = kindsWhere(({ composer }) => composer === "in replies")

interface Props {
  /** The recipient. Null shows a menu of recipients. */
  to: string | null
  replyTo: Entry | null
  /** Null if the composer can only reply, as in a thread. */
  onCancelReply: (() => void) | null
}

export function Composer({ to: fixedTo, replyTo, onCancelReply }: Props) {
  const draft = useDraft(location.pathname, { text: "" })
  const [text, setText] = [draft.value.text, (text: string) => draft.set({ text })]
  const [pickedTo, setPickedTo] = useState("general")
  const [kind, setKind] = useState<Kind | "">("")
  const [priority, setPriority] = useState<Priority>("normal")
  const [notes, setNotes] = useState<string[]>([])
  const { mutate, isPending, error } = useHubMutation()
  const textArea = useRef<HTMLTextAreaElement>(null)
  const mentions = useMentions(textArea, text, setText)
  const to = fixedTo ?? pickedTo
  const kinds = [...(replyTo ? REPLY_KINDS : []), ...KINDS]
  const pickedReply = onCancelReply && replyTo?.id
  useEffect(() => void (pickedReply && textArea.current?.focus()), [pickedReply])

  async function send(event: FormEvent): Promise<void> {
    event.preventDefault()
    if (!text.trim()) return
    const address = replyTo ? { replyTo: replyTo.id } : { to }
    const offeredKind = kinds.find((offered) => offered === kind)
    const receipt = await mutate("send", { ...address, text, kind: offeredKind, priority })
    if (!receipt) return
    // Keep whatever the user typed while the message was being sent.
    const current = textArea.current?.value ?? text
    setText(current.startsWith(text) ? current.slice(text.length) : current)
    setNotes(receipt.notes)
    setKind("")
    setPriority("normal")
    onCancelReply?.()
    document.querySelector("[data-newest-last]")?.scrollTo({ top: 0 })
  }

  return (
    <form className="composer" onSubmit={send}>
      <ErrorAlert error={error} />
      <p className="send-notes meta" role="status">
        {!text && notes.join(" ")}
      </p>
      <div className="composer-box card">
        {mentions.popover}
        {replyTo && (
          <div className="reply-preview row meta">
            <span className="truncate grow">
              Replying to {replyTo.from}: {oneLine(replyTo.subject ?? replyTo.text, 140)}
            </span>
            {onCancelReply && <IconButton icon="close" label="Don't reply" onClick={onCancelReply} />}
          </div>
        )}
        {fixedTo === null && !replyTo && <RecipientSelect value={pickedTo} onChange={setPickedTo} />}
        <TextArea
          ref={textArea}
          aria-label="Message"
          placeholder={replyTo ? "Write a reply" : fixedTo ? `Write to ${fixedTo}` : "Write a message"}
          data-hotkey="c"
          value={text}
          {...mentions.textAreaProps}
        />
        <div className="row">
          <Select
            aria-label="Kind"
            emptyLabel={replyTo ? "Reply" : "Message"}
            options={kinds}
            format={(kind) => describeKind(kind).title}
            value={kind}
            onChange={setKind}
          />
          <Select
            aria-label="Priority"
            options={PRIORITIES}
            format={(priority) => (priority === "normal" ? "Normal priority" : humanize(priority))}
            value={priority}
            onChange={setPriority}
          />
          <Button type="submit" variant="primary" disabled={!text.trim()} aria-disabled={isPending}>
            Send
          </Button>
        </div>
      </div>
    </form>
  )
}

function RecipientSelect({ value, onChange }: { value: string; onChange(name: string): void }) {
  const { me } = useOverview()
  const members = useActiveMembers()
  const { rooms = [{ name: value }] } = useHubQuery("rooms", {}).data ?? {}
  const sections = {
    Rooms: rooms.map(({ name }) => name),
    Members: members.map(({ name }) => name).filter((name) => name !== me),
    Groups: [EVERYONE, ...new Set(members.flatMap(({ groups }) => groups))],
  }
  return (
    <select aria-label="To" value={value} onChange={({ target }) => onChange(target.value)}>
      {Object.entries(sections).map(([label, names]) => (
        <optgroup key={label} label={label}>
          {names.map((name) => (
            <option key={name} value={name}>
              To {name}
            </option>
          ))}
        </optgroup>
      ))}
    </select>
  )
}
