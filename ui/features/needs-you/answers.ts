import type { DialogRequest } from "../../../src/contract/dialog.js"
import type { Input, PageOperationName } from "../../../src/contract/operations.js"
import { HUB } from "../../../src/core/names.js"
import { listed, oneLine } from "../../../src/core/text.js"
import type { PendingItem } from "../../api/types.js"

// What each kind of card offers: its buttons, the calls that they make, and the words that say so beforehand.

export type Step = { [Name in PageOperationName]: { name: Name; input: Input<Name> } }[PageOperationName] & {
  /** The note is in this call, and leaves its field once the hub has it. */
  takesNote?: true
}

export interface Answer {
  label: string
  /** What the card says while the answer can still be undone, and once the hub has it. */
  doing: string
  done: string
  steps: Step[]
  hotkey?: "a" | "x"
  isPrimary?: true
  isDisabled?: boolean
}

export interface Offer {
  field: { label: string; placeholder: string }
  /** What Enter does with the text. It has a button of its own unless it is among `buttons`. */
  submit: Answer
  buttons: Answer[]
  hint: string | null
}

/** Who gets a reply. That to one of the hub's notices goes to whom the notice is about, if anybody. */
function partnerOf({ from, repliesGoTo = [] }: PendingItem): string | null {
  return from === HUB ? listed(repliesGoTo, "and", 3) || null : from
}

function send({ id, kind, from, message }: PendingItem, fields: Partial<Input<"send">>): Step {
  const address = message ? { replyTo: id } : { to: from, ...(kind === "blocked_task" && { ref: `task:${id}` }) }
  return { name: "send", input: { ...address, ...fields }, takesNote: true }
}

export function choose(item: PendingItem, choice: string, note: string): Answer {
  const shown = `“${oneLine(choice, 80)}”`
  const steps = [send(item, { choice, text: note.trim() ? note : undefined })]
  return { label: choice, doing: `Choosing ${shown}`, done: `You chose ${shown}.`, steps }
}

/** Only the field, whose text goes to whoever asked. */
function offerReply(item: PendingItem, text: string): Offer {
  const partner = partnerOf(item)
  const plain = partner ? `Reply to ${partner}` : "Reply"
  return {
    field: { label: "Reply", placeholder: item.message?.options ? "Add a note, or your own answer" : plain },
    submit: { label: "Send", doing: "Sending", done: "Your reply is sent.", steps: [send(item, { text })] },
    buttons: [],
    hint: null,
  }
}

/** No key presses these buttons. A reason shows that the person means to deny, and an approval would drop it. */
function offerPermission({ id, from }: PendingItem, { isCut }: { isCut: boolean }, reason: string): Offer {
  const step = (input: Omit<Input<"answerDialog">, "id">): Step => ({ name: "answerDialog", input: { id, ...input } })
  const hasReason = reason.trim() !== ""
  const deny: Answer = {
    label: "Deny",
    doing: "Denying",
    done: "Denied.",
    steps: [{ ...step({ decision: "deny", reason }), takesNote: true }],
  }
  const allow: Answer = {
    label: "Allow once",
    doing: "Allowing",
    done: "Allowed once.",
    steps: [step({ decision: "allow" })],
    isPrimary: true,
    isDisabled: hasReason,
  }
  return {
    field: { label: "Reason to deny", placeholder: "Reason to deny (optional)" },
    submit: deny,
    buttons: isCut ? [deny] : [deny, allow],
    hint: hasReason && !isCut ? "To allow it, clear the reason." : `If you deny it, ${from} is told the reason.`,
  }
}

export function answerQuestions({ id }: PendingItem, answers: string[][]): Answer {
  const steps: Step[] = [{ name: "answerDialog", input: { id, decision: "answer", answers }, takesNote: true }]
  return { label: "Send answer", doing: "Sending", done: "Your answer is sent.", steps }
}

function blockedTaskOf({ id, kind, message }: PendingItem): string | null {
  if (kind === "blocked_task") return id
  return kind === "blocker_alert" && message?.via === "hub" && message.ref?.type === "task" ? message.ref.value : null
}

/** Null for an item that can't be answered on the page. */
export function offerFor(item: PendingItem, dialog: DialogRequest | undefined, note: string): Offer | null {
  const { id, kind, from, message } = item
  const task = blockedTaskOf(item)
  if (dialog?.kind === "permission") return offerPermission(item, dialog, note)
  if (!message && !task) return null

  const reply = offerReply(item, note)
  const hasNote = note.trim() !== ""
  const partner = partnerOf(item)
  const verdict = (label: string, doing: string, done: string, kind: "approval" | "rejection"): Answer => ({
    label,
    doing,
    done,
    steps: [send(item, { kind, text: hasNote ? note : done })],
    ...(kind === "approval" ? { hotkey: "a", isPrimary: true } : { hotkey: "x" }),
  })
  const orWithNote = (step: Step) => (hasNote ? reply.submit.steps : [step])
  const dismiss: Step = { name: "withdraw", input: { id } }

  if (task) {
    const steps: Step[] = [...(hasNote ? reply.submit.steps : []), { name: "unblockTask", input: { id: task } }]
    return {
      ...reply,
      buttons: [
        {
          label: "Unblock",
          doing: `Unblocking ${task}`,
          done: `${task} is unblocked.`,
          steps,
          hotkey: "a",
          isPrimary: true,
        },
      ],
      hint: `Unblock sends your note and has ${from} go on. A reply alone leaves ${task} blocked.`,
    }
  }
  if (kind === "stopped_chain") {
    const keep: Answer = {
      label: "Keep it stopped",
      doing: "Keeping it stopped",
      done: "It stays stopped.",
      steps: [hasNote ? send(item, { kind: "rejection", text: note }) : dismiss],
      hotkey: "x",
    }
    const steps = orWithNote({ name: "resumeChain", input: { id } })
    const goOn: Answer = { label: "Let it go on", doing: "Letting it go on", done: "The chain goes on.", steps }
    return {
      field: { label: "Reply", placeholder: "Add a note" },
      submit: keep,
      buttons: [keep, { ...goOn, hotkey: "a", isPrimary: true }],
      hint: `Your note goes to ${partner ?? "the agents"} with either. Only Let it go on wakes anybody.`,
    }
  }
  if (from === HUB) {
    return {
      ...reply,
      buttons: [{ label: "Dismiss", doing: "Dismissing", done: "Dismissed.", steps: orWithNote(dismiss), hotkey: "x" }],
      hint: `Dismiss or a reply takes this off the list.${partner ? ` What you write goes to ${partner}.` : ""}`,
    }
  }
  if (message?.options) return { ...reply, hint: `An option goes to ${from} with your note.` }
  if (kind === "proposal") {
    return {
      ...reply,
      field: { label: "Reply", placeholder: "Reply, or add a note" },
      buttons: [
        verdict("Reject", "Rejecting", "Rejected.", "rejection"),
        verdict("Approve", "Approving", "Approved.", "approval"),
      ],
      hint: `Your note goes to ${from} with either. A reply alone closes the proposal with no verdict.`,
    }
  }
  if (kind !== "handoff") return reply
  const decline = verdict("Decline", "Declining", "Declined.", "rejection")
  return { ...reply, buttons: [decline], hint: `A reply answers ${from}. Decline hands the work back, with your note.` }
}

/** For an item that takes no answer any more. Its buttons keep their room, and the text can still go as a message. */
export function offerAfterClosing(item: PendingItem, before: Offer | null, text: string): Offer {
  const reply = offerReply(item, text)
  const buttons = before?.buttons.map((answer) => ({ ...answer, isDisabled: true })) ?? []
  return { ...reply, field: before?.field ?? reply.field, hint: before?.hint ?? null, buttons }
}
