import { type FormEvent, type ReactNode, useEffect, useRef, useState } from "react"
import { type Kind, PRIORITIES, type Priority } from "../../../src/contract/kinds.js"
import { EVERYONE } from "../../../src/core/names.js"
import { oneLine } from "../../../src/core/text.js"
import { useActiveMembers, useOverview } from "../../api/overview.js"
import { useAction, useHub } from "../../api/queries.js"
import type { Entry } from "../../api/types.js"
import { Problem } from "../../components/feedback.js"
import { IconButton } from "../../components/icon.js"
import { TextBox } from "../../components/text-area.js"
import { inWords } from "../../lib/format.js"
import { useDraft } from "../../lib/storage.js"
import { describeKind } from "../messages/kinds.js"
import { useMentions } from "./use-mentions.js"

const KINDS: Kind[] = ["request", "proposal", "flag", "heads_up", "gratitude", "ingest"]
const KINDS_OF_REPLY: Kind[] = ["approval", "rejection", "disagreement"]

interface Props {
  /** Null lets the person choose. */
  to: string | null
  replyTo: Entry | null
  /** Null where it can only reply. */
  onEndReply: (() => void) | null
}

export function Composer({ to: given, replyTo, onEndReply }: Props): ReactNode {
  const [text, setText] = useDraft(location.pathname)
  const [chosen, setChosen] = useState("general")
  const [kind, setKind] = useState<Kind | "">("")
  const [priority, setPriority] = useState<Priority>("normal")
  const [notes, setNotes] = useState<string[]>([])
  const { run, isBusy, error } = useAction()
  const box = useRef<HTMLTextAreaElement>(null)
  const mentions = useMentions(box, text, setText)
  const to = given ?? chosen
  const kinds = [...(replyTo ? KINDS_OF_REPLY : []), ...KINDS]
  const pickedReply = onEndReply && replyTo?.id
  useEffect(() => void (pickedReply && box.current?.focus()), [pickedReply])

  async function send(event: FormEvent): Promise<void> {
    event.preventDefault()
    if (!text.trim()) return
    const address = replyTo ? { replyTo: replyTo.id } : { to }
    const receipt = await run("send", { ...address, text, kind: kinds.find((one) => one === kind), priority })
    if (!receipt) return
    // What was typed while it was on its way stays.
    const now = box.current?.value ?? text
    setText(now.startsWith(text) ? now.slice(text.length) : now)
    setNotes(receipt.notes)
    setKind("")
    setPriority("normal")
    onEndReply?.()
    document.querySelector("[data-newest-last]")?.scrollTo({ top: 0 })
  }

  return (
    <form className="composer" onSubmit={send}>
      <Problem error={error} />
      <p className="receipt" role="status">
        {!text && notes.join(" ")}
      </p>
      <div className="composer-box">
        {mentions.list}
        {replyTo && (
          <div className="replying row">
            <span className="clip grow">
              Replying to {replyTo.from}: {oneLine(replyTo.subject ?? replyTo.text, 140)}
            </span>
            {onEndReply && <IconButton icon="close" label="Don't reply" onClick={onEndReply} />}
          </div>
        )}
        {given === null && !replyTo && <Recipient value={chosen} onChange={setChosen} />}
        <TextBox
          ref={box}
          aria-label="Message"
          placeholder={replyTo ? "Write a reply" : given ? `Write to ${given}` : "Write a message"}
          data-key="c"
          value={text}
          {...mentions.field}
        />
        <div className="row">
          <select aria-label="Kind" value={kind} onChange={({ target }) => setKind(target.value as Kind)}>
            <option value="">{replyTo ? "Reply" : "Message"}</option>
            {kinds.map((one) => (
              <option key={one} value={one}>
                {describeKind(one).title}
              </option>
            ))}
          </select>
          <select
            aria-label="Priority"
            value={priority}
            onChange={({ target }) => setPriority(target.value as Priority)}
          >
            {PRIORITIES.map((one) => (
              <option key={one} value={one}>
                {one === "normal" ? "Normal priority" : inWords(one)}
              </option>
            ))}
          </select>
          <button type="submit" className="button primary" disabled={!text.trim()} aria-disabled={isBusy}>
            Send
          </button>
        </div>
      </div>
    </form>
  )
}

function Recipient({ value, onChange }: { value: string; onChange(name: string): void }): ReactNode {
  const { me } = useOverview()
  const members = useActiveMembers()
  const { rooms = [{ name: value }] } = useHub("rooms", {}).data ?? {}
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
