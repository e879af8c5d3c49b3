import { isRecord } from "../../../src/core/json.js"
import { counted, listed, oneLine } from "../../../src/core/text.js"
import type { AuditEvent } from "../../api/types.js"
import { Link, taskPath, threadPath } from "../../lib/router.js"

// The text after the actor's name. A word in braces is a field of the event's data; {message} is the event's message.
const TEMPLATES: Record<string, string> = {
  "message.sent": "sent {message} ({kind}) to {deliveries}",
  "message.refused": "had a message refused ({code})",
  "message.delivered": "was handed {message}",
  "message.read": "read {message}",
  "message.returned": "put {message} back in the inbox of {to} ({why})",
  "message.set_aside": "set {message} aside, since {to} never confirmed it",
  "message.withdrawn": "withdrew {message}",
  "message.erased": "erased words in {message}",
  "request.answered": "answered {message} with {answer}",
  "request.declined": "declined {message}",
  "request.timed_out": "timed {message} out, with no answer from {silent}",
  "request.reopened": "withdrew the answer to {message}, which is open again",
  "request.overlooked": "saw {by} end its turn without answering {message}",
  "chain.stopped": "stopped a chain of wakes between {members}",
  "chain.resumed": "let a chain go on",
  "task.added": "added {task}",
  "task.edited": "changed {task}",
  "task.assigned": "assigned {task} to {to}",
  "task.claimed": "claimed {task}",
  "task.progressed": "noted progress on {task}",
  "task.blocked": "said that {task} is blocked",
  "task.unblocked": "unblocked {task}",
  "task.handed_off": "handed {task} off to {to}",
  "task.given_back": "gave {task} back to {to}",
  "task.finished": "finished {task}: {state}",
  "check.requested": "finished {task}, which is being checked",
  "check.ended": "ended the check of {task}: {outcome}",
  "task.cancelled": "cancelled {task}",
  "task.erased": "erased the words of {task}",
  "task.nudged": "nudged {to} about {task}",
  "task.offered_again": "offered {task} again, since {formerOwner} has gone",
  "files.reserved": "reserved {count}",
  "files.released": "released {count}",
  "repository.linked": "linked the repository {repository}",
  "repository.unlinked": "unlinked the repository {repository}",
  "member.joined": "added {member} to the team",
  "member.changed": "changed the entry of {member}",
  "member.renamed": "renamed {formerly} to {member}",
  "member.retired": "retired {member}",
  "member.restarted": "started {member} again",
  "member.erased": "erased what {member} wrote",
  "member.rest_began": "sent {member} to rest, with {buffer} standing in",
  "member.rest_ended": "ended the rest of {member}",
  "member.connected": "connected {member} to {client}",
  "session.opened": "opened a session in {client}",
  "session.closed": "left its session in {client} ({why})",
  "session.waiting": "waits at a permission dialog in {client}",
  "dialog.opened": "offered the {kind} {dialog} to the humans",
  "dialog.answered": "answered {dialog} of {member} ({decision}, by {via})",
  "dialog.released": "no longer waits for an answer to {dialog} ({why})",
  "room.created": "created the room {room}",
  "room.joined": "added {members} to {room}",
  "room.left": "took {members} out of {room}",
  "route.decided": "routed {message} to {responders}",
  "route.offered": "offered {message} to {to}",
  "route.consulting": "asked {model} who should answer {message}",
  "route.claimed": "countered the routing of {message} ({action})",
  "route.overridden": "gave {message} to {responders}",
  "message.passed_on": "passed {message} on to {to}",
  "worktree.created": "created the worktree {worktree}",
  "worktree.removed": "removed the worktree {worktree}",
  "turn.began": "began a turn on {message}",
  "turn.ended": "ended its turn on {message} ({outcome})",
  "wake.sent": "woke {to}",
  "wake.failed": "could not wake {to}",
  "stall.began": "saw that {member} {detail}",
  "stall.reported": "told {to} that {member} is stalled",
  "stall.ended": "saw the stall of {member} end ({cause})",
  "member.started": "started {member}",
  "member.stopped": "stopped {member}",
  "team.paused": "paused {member}",
  "team.resumed": "resumed {member}",
  "token.created": "made a token for {member}",
  "token.revoked": "revoked the tokens of {member}",
  "invitation.created": "invited {member}",
  "invitation.accepted": "accepted an invitation",
  "trust.changed": "changed what the settings may do",
  "page.signed_in": "signed in to this page",
  "page.signed_out": "signed out of this page",
}

const HIDDEN_FIELDS = new Set(["digest", "memberId"])

export function isFailure({ type, data }: AuditEvent): boolean {
  return (
    /refused|set_aside|timed_out|failed|stopped|\.blocked|stall\.began/.test(type) ||
    [data.state, data.outcome].includes("failed")
  )
}

export function describeEvent(event: AuditEvent) {
  const parts = (TEMPLATES[event.type] ?? fallbackTemplate(event)).split(/\{(\w+)\}/)
  // biome-ignore lint/suspicious/noArrayIndexKey: an event never changes
  return parts.map((part, index) => (index % 2 === 0 ? part : <Field key={index} event={event} name={part} />))
}

/** For an event type with no template: the type, followed by its fields. */
function fallbackTemplate({ type, message, data }: AuditEvent): string {
  const fields = Object.keys(data).filter((name) => !HIDDEN_FIELDS.has(name) && data[name] !== null)
  const details = [...(message ? ["{message}"] : []), ...fields.map((name) => `${name} {${name}}`)]
  return [type.replace(/[._]/g, " "), ...details].join(", ")
}

function Field({ event: { type, message, data }, name }: { event: AuditEvent; name: string }) {
  const value = name === "message" ? message : data[name]
  if (value === null) return type.startsWith("team.") ? "all agents" : "nobody"
  if (name === "message" || name === "answer") return <Link to={threadPath(String(value))}>{String(value)}</Link>
  if (name === "task") return <Link to={taskPath(String(value))}>{String(value)}</Link>
  if (name === "count" && type.startsWith("files.")) return counted(Number(value), "path")
  if (["kind", "cause", "code", "why", "mood", "outcome"].includes(name)) return String(value).replaceAll("_", " ")
  return oneLine(describeValue(value), 300)
}

function describeValue(value: unknown): string {
  if (Array.isArray(value)) return listed(value.map(describeValue), "and", 4) || "nobody"
  if (!isRecord(value)) return String(value)
  if (!("mode" in value)) return JSON.stringify(value)
  return value.mode === "wake" ? String(value.to) : `${value.to} (${value.mode})`
}
