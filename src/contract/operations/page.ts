import * as z from "zod"
import { entry } from "../entry.js"
import { fields, id, key, label, pageSize, text, wait, wholeNumber } from "../fields.js"
import type { Operations } from "../operation.js"
import { conflict } from "../overlap.js"
import { memberBrief, memberCard, stalledAgent, taskBrief, taskCounts } from "../page-team.js"
import { conversationOperations } from "./conversations.js"
import { pageOf, paging } from "./paging.js"
import { auditEvent, pending } from "./reports.js"
import { signInOperations } from "./sign-in.js"

const pendingItem = z.object({
  ...pending.shape,
  message: entry.nullable(),
  about: entry.nullable().describe("The message that its ref passes on."),
  stalled: z.array(stalledAgent).optional().describe("For a stall: each of its members."),
  unattended: z
    .object({ tasks: z.array(taskBrief), count: z.int() })
    .optional()
    .describe("For a stall with no members: the first few of the tasks that wait."),
})

export type PendingItem = z.output<typeof pendingItem>

export const pageOperations = {
  ...signInOperations,
  ...conversationOperations,
  news: {
    summary: "Wait until anything has happened, and get what has arrived for the caller since.",
    route: "GET /v1/page/news",
    access: "page",
    page: true,
    input: fields({ after: wholeNumber(0).optional(), wait: wait.optional() }),
    output: z.object({ cursor: z.int(), arrivals: z.array(entry), release: z.string() }),
  },
  overview: {
    summary: "The members, and what needs a human with all that it takes to answer it.",
    route: "GET /v1/page/overview",
    access: "page",
    page: true,
    input: fields({ limit: pageSize }),
    output: z.object({
      members: z.array(memberBrief),
      cards: z.array(memberCard).describe("Every agent of a small team, or the few that most need a look."),
      tasks: taskCounts,
      conflicts: z.array(conflict),
      unread: z.int().describe("The caller's unread messages, without the passive ones."),
      team: z.string(),
      me: z.string(),
      pending: z.array(pendingItem),
      pendingCount: z.int(),
      lines: z.array(entry).describe("The latest `say`s and status lines for the caller, newest first."),
    }),
  },
  memberCards: {
    summary: "Every member, with its task, its branch and its tokens.",
    route: "GET /v1/page/member-cards",
    access: "page",
    page: true,
    input: fields({}),
    output: z.object({ cards: z.array(memberCard) }),
  },
  stalledAgent: {
    summary: "Why an agent's work has stopped, and what can be done about it from the page.",
    route: "GET /v1/page/stalled-agent",
    access: "page",
    page: true,
    input: fields({ name: text }),
    output: z.object({ agent: stalledAgent.nullable() }),
  },
  resumeChain: {
    summary: "Let the chain that this notice is about go on, and leave pauses as they are.",
    route: "POST /v1/page/resume-chain",
    access: "page",
    page: true,
    input: fields({ id, key }),
    output: z.object({}),
  },
  commit: {
    summary: "A commit of the team's repository, as `git show` prints it.",
    route: "GET /v1/page/commit",
    access: "page",
    page: true,
    input: fields({
      hash: text.refine(
        (given) => /^[0-9a-f]{4,64}$/i.test(given),
        "only a commit that is named by its hash can be shown.",
      ),
    }),
    output: z.object({ text: z.string(), isCut: z.boolean() }),
  },
  activity: {
    summary: "The event log, filtered.",
    route: "GET /v1/page/activity",
    access: "page",
    page: true,
    input: fields({
      type: label(100).optional().describe("How the type begins."),
      member: text.optional(),
      about: label(100).optional().describe("The id of a message or a task, or a tag."),
      ...paging,
    }),
    output: pageOf(auditEvent),
  },
} satisfies Operations
