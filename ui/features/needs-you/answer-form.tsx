import type { FormEvent, ReactNode } from "react"
import { HUB } from "../../../src/core/names.js"
import type { Action } from "../../api/queries.js"
import type { Need } from "../../api/types.js"
import { IconButton } from "../../components/icon.js"
import { TextBox } from "../../components/text-area.js"
import { useDraft } from "../../lib/storage.js"

/** The ways to settle one thing that needs the person. */
export function Answer({ need, action: { run, isBusy } }: { need: Need; action: Action }): ReactNode {
  const { id, kind, from, message } = need
  const [text, setText] = useDraft(`need ${id}`)
  const isTask = kind === "blocked_task"
  if (!message && !isTask) return null

  async function send(as?: "approval" | "rejection", otherwise = ""): Promise<boolean> {
    const address = isTask ? { to: from, ref: `task:${id}` } : { replyTo: id }
    const receipt = await run("send", { ...address, kind: as, text: text.trim() ? text : otherwise })
    if (receipt) setText("")
    return receipt !== null
  }

  async function after(settle: () => Promise<unknown>): Promise<void> {
    if (!text.trim() || (await send())) await settle()
  }

  function reply(event: FormEvent): void {
    event.preventDefault()
    if (text.trim()) void send()
  }

  const button = (title: string, key: "a" | "x", onClick: () => unknown) => (
    <button
      type="button"
      className={key === "a" ? "button primary" : "button"}
      data-key={key}
      aria-disabled={isBusy}
      onClick={onClick}
    >
      {title}
    </button>
  )
  const isChain = kind === "stopped_chain"
  const isProposal = kind === "proposal" && !message?.options
  const blockedTask = isTask
    ? id
    : kind === "blocker_alert" && message?.via === "hub" && message.ref?.type === "task" && message.ref.value
  return (
    <form className="answer" onSubmit={reply}>
      <div className="field grow">
        <TextBox
          aria-label="Reply"
          placeholder={placeholderFor(need)}
          data-key="r"
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <IconButton type="submit" icon="send" label="Send" disabled={!text.trim()} />
      </div>
      {isProposal && button("Reject", "x", () => send("rejection", "Rejected."))}
      {isProposal && button("Approve", "a", () => send("approval", "Approved."))}
      {kind === "handoff" && button("Decline", "x", () => send("rejection", "Declined."))}
      {blockedTask && button("Unblock", "a", () => after(() => run("unblockTask", { id: blockedTask })))}
      {isChain && button("Let it go on", "a", () => (text.trim() ? send() : run("resumeChain", { id })))}
      {from === HUB && message && !isChain && button("Dismiss", "x", () => run("withdraw", { id }))}
    </form>
  )
}

function placeholderFor({ from, kind, message, about }: Need): string {
  if (message?.options) return "Or answer in your own words"
  if (kind === "proposal") return "Reply, or add a note"
  const partner = from === HUB ? about?.from : from
  return partner && partner !== HUB ? `Reply to ${partner}` : "Reply"
}
