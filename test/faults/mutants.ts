import type { Violation } from "./checker/check.js"
import type { Deck } from "./faults.js"

export interface Mutant {
  /** What is wrong with this build. */
  name: string
  /** What the checker must say of it. */
  breaks: [promise: Violation["promise"], words: RegExp]
  /** A file under src, a piece that is in it exactly once, and what takes its place. */
  edits: [file: string, piece: string, replacement: string][]
  database?: "postgres"
  /** The faults that bring it out, and how many of each, where the workload alone doesn't. */
  deck?: Deck
  /** It shows in the run whose workers stall, and not in the flood. */
  needsStalls?: true
}

export const MUTANTS: Mutant[] = [
  {
    name: "only the first call of a commit hears that it failed",
    breaks: ["Durable", /has a receipt, but is lost/],
    edits: [
      [
        "hub/store/store.ts",
        "for (const job of jobs) job.reject(cause)",
        "jobs[0].reject(cause); for (const answer of answers) answer(); for (const job of jobs) job.reject(cause)",
      ],
    ],
    deck: { "disk full": 4 },
  },
  {
    name: "PostgreSQL doesn't wait for its flush",
    breaks: ["Durable", /is lost/],
    edits: [["hub/store/postgres.ts", "coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on')", "'off'"]],
    database: "postgres",
    deck: { "PostgreSQL crashed": 8 },
  },
  {
    name: "a lost notification isn't made up for",
    breaks: ["At least once", /never woke its blocked reader/],
    edits: [["hub/store/follower.ts", "this.heardUpTo < this.expected", "false"]],
    database: "postgres",
  },
  {
    name: "a message whose lease ends is dropped",
    breaks: ["At least once", /is still held/],
    edits: [["hub/mail/leases.ts", 'giveBack(change, row, "lease_over")', 'endDelivery(tx, row, "read")']],
  },
  {
    name: "a message that is held can be taken again",
    breaks: ["At least once", /had two holders/],
    edits: [
      [
        "hub/mail/queue.ts",
        '.where("lease_until", "is", null)\n    .where("message", "not in"',
        '.where("message", "not in"',
      ],
      ["hub/mail/queue.ts", '.where("sender", "not in", blockedSenders)', ""],
    ],
  },
  {
    name: "attempts aren't counted",
    breaks: ["At least once", /had attempt 1 after attempt 1/],
    edits: [["hub/mail/leases.ts", "attempts: row.attempts + 1", "attempts: 1"]],
  },
  {
    name: "the hub forgets keys",
    breaks: ["No doubles", /is stored 2 times/],
    edits: [["hub/server/dispatch/run-once.ts", "const keyed = keyedCall(job, call, input)", "const keyed = null"]],
  },
  {
    name: "the SDK sends no key",
    breaks: ["No doubles", /is stored \d times/],
    edits: [["agent/sdk/batching-caller.ts", "{ operation, input, key }", "{ operation, input }"]],
    deck: { "reply cut": 20 },
  },
  {
    name: "a key is accepted with other content",
    breaks: ["No doubles", /was accepted with other content/],
    edits: [["hub/store/call-keys.ts", "first.input_hash === hashInput(call)", "true"]],
  },
  {
    name: "an urgent message leaves its sender's earlier ones behind",
    breaks: ["Ordered", /overtook its sender's earlier/],
    edits: [["hub/mail/enqueue.ts", "toPromote.push(row)", "void row"]],
  },
  {
    name: "a second reader gets a sender's next message",
    breaks: ["Ordered", /while another reader held/],
    edits: [["hub/mail/queue.ts", '.where("sender", "not in", blockedSenders)', ""]],
  },
  {
    name: "a list of calls goes on past one that must be sent again",
    breaks: ["Ordered", /stored the other way round/],
    edits: [["hub/server/dispatch/dispatcher.ts", "if (origin.sequence?.brokenBy)", "if (false)"]],
    database: "postgres",
    deck: { "transaction cut before COMMIT": 50 },
  },
  {
    name: "priority is ignored",
    breaks: ["Ordered", /more urgent or older/],
    edits: [["hub/mail/queue.ts", 'blockedSenders)\n    .orderBy("rank")', "blockedSenders)"]],
  },
  {
    name: "deadlines never pass",
    breaks: ["Never silent", /is still open/],
    edits: [["hub/mail/handlers.ts", "[DEADLINE_TIMER]: timeOutRequest", "[DEADLINE_TIMER]: async () => {}"]],
  },
  {
    name: "a request that times out isn't escalated",
    breaks: ["Never silent", /was not escalated/],
    edits: [["hub/mail/requests.ts", "return escalate(context, request,", "return null && (context, request,"]],
  },
  {
    name: "passive mail rides along with other mail",
    breaks: ["Passive", /was pushed/],
    edits: [["hub/mail/enqueue.ts", 'passive: asColumn(mode === "passive")', "passive: 0"]],
  },
  {
    name: "urgency lifts passive mail",
    breaks: ["Passive", /sleeper was woken/],
    edits: [["hub/mail/stages/urgency.ts", 'mode === "quiet"', 'mode !== "wake"']],
  },
  {
    name: "a message may name its own sender",
    breaks: ["Accountable", /is stamped human/],
    edits: [
      ["hub/mail/compose.ts", "envelope.from !== undefined &&", "false &&"],
      ["hub/mail/compose.ts", "sender: speaker,", 'sender: roster.find(envelope.from ?? "") ?? speaker,'],
    ],
  },
  {
    name: "an event's hash leaves out the one before",
    breaks: ["Accountable", /chain is broken/],
    edits: [["hub/store/event-chain.ts", "sha256(previous + ", "sha256("]],
  },
  {
    name: "events hold the text",
    breaks: ["Accountable", /holds a message's content/],
    edits: [["hub/mail/record.ts", "digest: messageDigest(", "text: outgoing.content.text, digest: messageDigest("]],
  },
  {
    name: "an agent sees all mail",
    breaks: ["Private", /is for others/],
    edits: [["hub/mail/messages.ts", "member.human ? SEES_ALL : member.id", "SEES_ALL"]],
  },
  {
    name: "looking up a message forgets the team",
    breaks: ["Private", /is not this team's/],
    edits: [
      [
        "hub/mail/messages.ts",
        '{ selectFrom, team }: Builder) {\n  return selectFrom("messages")',
        '{ db, team }: Builder) {\n  return db.selectFrom("messages")',
      ],
    ],
    database: "postgres",
  },
  {
    name: "rooms: a withdrawn post stays in view",
    breaks: ["Private", /after it was withdrawn/],
    edits: [["hub/mail/messages.ts", 'eb("messages.withdrawn", "=", eb.lit(0)), isInRoomOf(', "isInRoomOf("]],
  },
  {
    name: "rooms: every agent reads every room",
    breaks: ["Private", /sleeper saw .* which is for others/],
    edits: [["hub/mail/messages.ts", '"<=", COMMON_ROOMS.length)', '"<=", 1000)']],
  },
  {
    name: "rules: a denial is ignored",
    breaks: ["Rules", /though a rule denies it/],
    edits: [["hub/mail/stages/rules.ts", "if (reason !== undefined)", "if (false)"]],
  },
  {
    name: "rules: a copy goes to nobody",
    breaks: ["Rules", /was not copied/],
    edits: [["hub/mail/stages/rules.ts", "others([...then.copy, ...then.wake])", "others(then.wake)"]],
  },
  {
    name: "rules: a priority is lowered as well as raised",
    breaks: ["Rules", /should have urgent/],
    edits: [["hub/mail/stages/rules.ts", " && priorityRank(then.priority) < priorityRank(draft.priority)", ""]],
  },
  {
    name: "tasks: a claim doesn't look at the earlier tasks",
    breaks: ["Tasks in order", /started before/],
    edits: [["hub/work/board.ts", "if (unmet.length > 0) {", "if (false) {"]],
  },
  {
    name: "tasks: a cancellation frees the later tasks",
    breaks: ["Tasks in order", /started before/],
    edits: [["hub/work/dependencies.ts", 'task.state === "cancelled" || task.isFinishedEarly', "task.isFinishedEarly"]],
  },
  {
    name: "tasks: a review that asks for more counts as done",
    breaks: ["Tasks in order", /was sent to its owner before it could start/],
    edits: [["hub/work/dependencies.ts", 'verdict !== "needs_iteration"', "true"]],
  },
  {
    name: "tasks: an edit keeps the old order",
    breaks: ["Tasks in order", /started before/],
    edits: [["hub/work/editing.ts", "new Set(edits.after ?? task.after)", "new Set(task.after)"]],
  },
  {
    name: "tasks: nobody hears that a rule denied an assignment",
    breaks: ["Tasks in order", /nobody was told/],
    edits: [["hub/work/assignment.ts", "refusal !== null && mail.from.id !== actor?.id", "false"]],
  },
  {
    name: "erasing: a task's id in a text counts as a quote",
    breaks: ["Erasing", /a3's \w+ is erased, but no erase named it/],
    edits: [
      [
        "hub/archive/erase-messages.ts",
        "if (message.sender === target.member ||",
        'if (content.text.includes("t" + target.task + ".") || message.sender === target.member ||',
      ],
    ],
  },
  {
    name: "erasing: a line of the hub's goes whole for one quote",
    breaks: ["Erasing", /has lost the word/],
    edits: [["hub/archive/erase-messages.ts", '"path" in quote && quote.path.length === 0', "true"]],
  },
  {
    name: "erasing: an owner takes all of its task with it",
    breaks: ["Erasing", /a0's title in t\d+ is gone/],
    edits: [
      [
        "hub/archive/erase-tasks.ts",
        "target.covers(sourcesOf(task, field))",
        "(task.owner === target.member || target.covers(sourcesOf(task, field)))",
      ],
    ],
  },
  {
    name: "erasing: results that are kept for a repeat keep their words",
    breaks: ["Erasing", /still in the table call_keys/],
    edits: [["hub/archive/erase.ts", "eraseInResults(call, target)", "Promise.resolve()"]],
  },
  {
    name: "erasing: SQLite's file isn't rewritten",
    breaks: ["Erasing", /still in the file earshot.db/],
    edits: [["hub/archive/erase.ts", "context.store.scrub()", "Promise.resolve()"]],
  },
  {
    name: "stalls: a ring of agents isn't looked for",
    breaks: ["Never stalled", /lay with deadlocked/],
    edits: [["hub/stalls/causes/rings.ts", "if (ring) rings.set(", "if (false) rings.set("]],
    needsStalls: true,
  },
  {
    name: "stalls: an agent may be silent for ever",
    breaks: ["Never stalled", /lay with (hanging|program)/],
    edits: [["hub/stalls/diagnose.ts", "await silent(check, agent)", "null"]],
    needsStalls: true,
  },
  {
    name: "stalls: a turn that died is never tried again",
    breaks: ["Never stalled", /lay with (overloaded|limited)/],
    edits: [["hub/stalls/recovery.ts", "if (!isDue ||", "if (true ||"]],
    needsStalls: true,
  },
  {
    name: "stalls: it is forgotten who has been told",
    breaks: ["Never stalled", /was told twice/],
    edits: [["hub/stalls/storing.ts", "report: earlier?.report ?? null", "report: null"]],
    needsStalls: true,
  },
  {
    name: "stalls: a notice isn't taken back",
    breaks: ["Never stalled", /never taken back/],
    edits: [["hub/stalls/storing.ts", "if (ended.length > 0)", "if (false)"]],
    needsStalls: true,
  },
  {
    name: "stalls: the mail of a turn that died isn't brought again",
    breaks: ["At least once", /didn't come again/],
    edits: [["hub/mail/bring-again.ts", "if (!message || message.withdrawn) continue", "continue"]],
    needsStalls: true,
  },
]
