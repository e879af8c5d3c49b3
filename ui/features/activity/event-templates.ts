import type { ReleaseReason } from "../../../src/contract/events/dialogs.js"
import type { ReservationEnd } from "../../../src/contract/events/work.js"
import { HUB } from "../../../src/core/names.js"
import type { AuditEvent } from "../../api/types.js"

// What the log says of each event, after its actor's name. A word in braces is a field of the event's data, and
// {message} is the event's message. An event from an earlier release may lack a field that is logged today.

type Template = string | ((data: AuditEvent["data"], event: AuditEvent) => string | undefined)

const has = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value))
const when = (value: unknown, text: string) => (has(value) ? text : "")
const by =
  (field: string, texts: Record<string, string>) =>
  (data: AuditEvent["data"]): string | undefined =>
    texts[String(data[field])]

const RESERVATION_ENDS: Record<ReservationEnd, string> = {
  released: "released {holder}'s reservation of {paths}",
  expired: "ended {holder}'s reservation of {paths}, since its time was up",
  task: "no longer reserves {paths}, since {task} has ended or changed hands",
  retired: "no longer reserves {paths}, having retired",
  erased: "no longer reserves {paths}, since what it wrote was erased",
  locked_out: "no longer reserves {paths}, since it has no token left",
  unlinked: "ended {holder}'s reservation of {paths}, by unlinking the repository",
}

const DIALOG_ENDS: Record<ReleaseReason | "turned_off" | "erased", string> = {
  delivered: "was given the answer to {dialog}",
  closed: "no longer waits at {dialog}, which has closed in its window",
  attended: "shows {dialog} only in its window now, since a person may be there",
  turned_off: "shows {dialog} only in its window now, since remote answers were turned off",
  erased: "shows {dialog} only in its window now, since its words were erased",
}

const TEMPLATES: Record<string, Template> = {
  "message.sent": ({ deliveries, via }, { actor }) => {
    if (!has(deliveries)) return "posted {message} ({kind}) in a room"
    return via === "hub" && actor && actor !== HUB
      ? "had the hub send {message} ({kind}) to {deliveries}"
      : "sent {message} ({kind}) to {deliveries}"
  },
  "message.refused": ({ to }) => `had a message${when(to, " to {to}")} refused ({code})`,
  "message.delivered": "was handed {message}",
  "message.read": "read {message}",
  "message.returned": by("why", {
    lease_over: "put {message} back in the inbox of {to}, who didn't confirm it in time",
    failed: "put {message} back in the inbox of {to}, who failed on it",
    released: "put {message} back in the inbox of {to}, who took it and gave it back",
    turn_died: "put {message} back in the inbox of {to}, whose turn was cut short",
  }),
  "message.set_aside": "set {message} aside, since {to} took it and never got through it",
  "message.withdrawn": "withdrew {message}",
  "message.erased": ({ partly }) => (partly ? "erased quoted words in {message}" : "erased {message}"),
  "message.passed_on": "passed {message} on to {to}",
  "mail.pruned": "pruned old messages ({count})",
  "request.answered": ({ late }) => `answered {message} with {answer}${when(late, ", after it had timed out")}`,
  "request.declined": "declined {message} with {answer}, which leaves it open for the others",
  "request.timed_out": ({ silent }) => `timed {message} out, with no answer${when(silent, " from {silent}")}`,
  "request.reopened": "no longer answers {message}, which is open again, since {answer} was withdrawn",
  "request.overlooked": "saw {by} end its turn without answering {message}",
  "chain.stopped": "stopped a chain of wakes between {members}, at {message}",
  "chain.resumed": "let a stopped chain of wakes go on",

  "task.added": "added {task}",
  "task.edited": ({ fields }) => (has(fields) ? "edited {task} ({fields})" : "edited {task}"),
  "task.assigned": ({ to }) => (to ? "assigned {task} to {to}" : "left {task} without an owner"),
  "task.claimed": "claimed {task}",
  "task.progressed": "noted progress on {task}",
  "task.blocked": ({ affects }, { actor }) =>
    actor
      ? `blocked {task}${when(affects, ", which affects {affects}")}`
      : "blocked {task}, since its check keeps failing",
  "task.unblocked": "unblocked {task}",
  "task.handed_off": "handed {task} off to {to}",
  "task.given_back": "undid the handoff of {task} by {to}, which was declined or withdrawn",
  "task.finished": ({ state, verdict }) =>
    state === "failed" ? "ended {task} as failed" : `finished {task}${when(verdict, ", with the verdict {verdict}")}`,
  "task.cancelled": "cancelled {task}",
  "task.erased": "erased the words of {task}",
  "task.nudged": "nudged {to} about {task}",
  "task.offered_again": "offered {task} again, since {formerOwner} has gone",
  "check.requested": "handed {task} in for its check",
  "check.ended": by("outcome", {
    passed: "saw the check of {task} pass",
    failed: "saw the check of {task} fail",
    timed_out: "stopped the check of {task}, which took too long",
    skipped: "skipped the check of {task}",
  }),
  "files.reserved": ({ task, duration }) =>
    `reserved {paths}${when(duration, " for {duration}")}${when(task, ", to work on {task}")}`,
  "files.released": (data, { actor }) => {
    if (!data.why) return "released {paths}"
    return data.why === "released" && data.holder === actor ? "released {paths}" : by("why", RESERVATION_ENDS)(data)
  },
  "repository.linked": "linked the repository {repository}",
  "repository.unlinked": "unlinked the repository {repository}",
  "worktree.created": "created the worktree {worktree}",
  "worktree.removed": ({ forced, branchKept }) =>
    `removed the worktree {worktree}${when(forced, " by force")}${when(branchKept, ", and kept its branch")}`,

  "member.joined": ({ member }, { actor }) => (member === actor ? "joined the team" : "added {member} to the team"),
  "member.changed": "changed the profile, groups or settings of {member}",
  "member.renamed": "renamed {formerly} to {member}",
  "member.retired": ({ member }, { actor }) => (member === actor ? "retired" : "retired {member}"),
  "member.started": "started {member}",
  "member.stopped": "stopped {member}",
  "member.restart_asked": "asked for a restart of {member}",
  "member.restarted": ({ resumed }) => `started {member} again${when(resumed, ", in its conversation")}`,
  "member.erased": "erased what {member} wrote",
  "member.rest_began": by("cause", {
    energy: "sent {member} to rest for low energy, with {buffer} as its buffer",
    limit: "sent {member} to rest near its usage limit, with {buffer} as its buffer",
    asked: "sent {member} to rest, with {buffer} as its buffer",
  }),
  "member.rest_ended": "ended the rest of {member}",
  "member.connected": "connected {member} to {client}",
  "session.opened": "opened a session in {client}",
  "session.closed": by("why", {
    ended: "no longer has its session in {client}, which has ended",
    gone: "lost its session in {client}, which has gone without a word",
    retired: "no longer has its session in {client}, having retired",
  }),
  "session.waiting": "began to wait at a dialog in {client}",
  "dialog.opened": ({ kind }) =>
    `asked the humans ${kind === "question" ? "a question" : "for permission"}, in {dialog}`,
  "dialog.answered": by("decision", {
    allow: "allowed what {member} asked in {dialog} (via {via})",
    deny: "denied what {member} asked in {dialog} (via {via})",
    answer: "answered what {member} asked in {dialog} (via {via})",
  }),
  "dialog.released": by("why", DIALOG_ENDS),
  "turn.began": "began a turn on {message}",
  "turn.ended": by("outcome", {
    done: "ended its turn on {message}",
    failed: "failed in its turn on {message}",
    put_off: "broke off its turn on {message}, being interrupted or at its budget",
  }),
  "wake.sent": ({ attempt }) => `tried to wake {to}${when(Number(attempt) > 1, " (try {attempt})")}`,
  "wake.failed": "could not wake {to}",
  "stall.began": "saw that {member} {detail}",
  "stall.reported": "told {to} that {member} is stalled",
  "stall.ended": "saw the stall of {member} end (it was: {cause})",

  "room.created": "created the room {room}",
  "room.joined": "added {members} to {room}",
  "room.left": "took {members} out of {room}",
  "route.decided": ({ responders }) =>
    has(responders) ? "routed {message} to {responders}" : "found nobody to answer {message}",
  "route.offered": "invited {to} to bid for {message}",
  "route.consulting": "asked {model} who should answer {message}",
  "route.claimed": by("action", {
    claim: "claimed {message}",
    defer: "deferred {message}",
    synthesize: "offered to answer {message} with a colleague",
  }),
  "route.overridden": "overrode the router, and gave {message} to {responders}",

  "team.paused": ({ member }) => (member ? "paused {member}" : "paused all agents"),
  "team.resumed": ({ member }) => (member ? "resumed {member}" : "resumed all agents"),
  "team.settings_changed": "replaced the team's settings",
  "token.created": "made a token for {member}",
  "token.revoked": ({ count }) => (count === 1 ? "revoked a token of {member}" : "revoked {count} tokens of {member}"),
  "invitation.created": "invited {member}",
  "invitation.accepted": "accepted an invitation",
  "trust.changed": ({ entries }) =>
    has(entries) ? "left these settings trusted: {entries}" : "left no setting trusted",
  "page.signed_in": "signed in to the page",
  "page.phone_opened": "opened the page to phones",
  "page.phone_closed": "closed the page to phones",
  "page.signed_out": "signed out of the page",
}

const HIDDEN_FIELDS = new Set(["digest", "memberId"])

export function templateFor(event: AuditEvent): string {
  const template = TEMPLATES[event.type]
  return (typeof template === "function" ? template(event.data, event) : template) ?? fallbackTemplate(event)
}

/** For an event that only a later release knows: its type, followed by its fields. */
function fallbackTemplate({ type, message, data }: AuditEvent): string {
  const fields = Object.keys(data).filter((name) => !HIDDEN_FIELDS.has(name) && data[name] !== null)
  const details = [...(message ? ["{message}"] : []), ...fields.map((name) => `${name} {${name}}`)]
  return [type.replace(/[._]/g, " "), ...details].join(", ")
}
