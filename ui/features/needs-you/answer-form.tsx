import type { FormEvent } from "react"
import { HUB } from "../../../src/core/names.js"
import type { HubMutation } from "../../api/queries.js"
import type { PendingItem } from "../../api/types.js"
import { Button, IconButton } from "../../components/button.js"
import { TextArea } from "../../components/text-area.js"
import { useDraft } from "../../hooks/use-draft.js"

/** The reply field of a pending item, and the buttons that resolve it. */
export function AnswerForm({ item, mutation: { mutate, isPending } }: { item: PendingItem; mutation: HubMutation }) {
  const { id, kind, from, message } = item
  const draft = useDraft(`need ${id}`, { text: "" })
  const [text, setText] = [draft.value.text, (text: string) => draft.set({ text })]
  const isTask = kind === "blocked_task"
  if (!message && !isTask) return null

  async function send(replyKind?: "approval" | "rejection", defaultText = ""): Promise<boolean> {
    const address = isTask ? { to: from, ref: `task:${id}` } : { replyTo: id }
    const receipt = await mutate("send", { ...address, kind: replyKind, text: text.trim() ? text : defaultText })
    if (receipt) setText("")
    return receipt !== null
  }

  async function sendDraftThen(action: () => Promise<unknown>): Promise<void> {
    if (!text.trim() || (await send())) await action()
  }

  function reply(event: FormEvent): void {
    event.preventDefault()
    if (text.trim()) void send()
  }

  const button = (title: string, key: "a" | "x", onClick: () => unknown) => (
    <Button variant={key === "a" ? "primary" : undefined} data-hotkey={key} aria-disabled={isPending} onClick={onClick}>
      {title}
    </Button>
  )
  const isChain = kind === "stopped_chain"
  const isProposal = kind === "proposal" && !message?.options
  const blockedTask = isTask
    ? id
    : kind === "blocker_alert" && message?.via === "hub" && message.ref?.type === "task" && message.ref.value
  return (
    <form className="answer-form" onSubmit={reply}>
      <div className="field grow">
        <TextArea
          aria-label="Reply"
          placeholder={placeholderFor(item)}
          data-hotkey="r"
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <IconButton type="submit" icon="send" label="Send" disabled={!text.trim()} />
      </div>
      {isProposal && button("Reject", "x", () => send("rejection", "Rejected."))}
      {isProposal && button("Approve", "a", () => send("approval", "Approved."))}
      {kind === "handoff" && button("Decline", "x", () => send("rejection", "Declined."))}
      {blockedTask && button("Unblock", "a", () => sendDraftThen(() => mutate("unblockTask", { id: blockedTask })))}
      {isChain && button("Let it go on", "a", () => (text.trim() ? send() : mutate("resumeChain", { id })))}
      {from === HUB && message && !isChain && button("Dismiss", "x", () => mutate("withdraw", { id }))}
    </form>
  )
}

function placeholderFor({ from, kind, message, about }: PendingItem): string {
  if (message?.options) return "Or answer in your own words"
  if (kind === "proposal") return "Reply, or add a note"
  const partner = from === HUB ? about?.from : from
  return partner && partner !== HUB ? `Reply to ${partner}` : "Reply"
}
