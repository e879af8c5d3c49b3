import * as z from "zod"
import { fields, flag, id, label, pageSize, time, wait, wholeNumber } from "../fields.js"
import { member } from "../member.js"
import { tag } from "../message.js"
import type { Operations } from "../operation.js"
import { conflict } from "../overlap.js"

export const pending = z
  .object({
    id: z.string(),
    kind: z.string(),
    from: z.string(),
    summary: z.string(),
    since: time,
    members: z.array(z.string()).optional().describe("For a stall: the members whose work has stopped."),
    command: z.string().optional().describe("For a stall or a dialog: the one command that helps most."),
    repliesGoTo: z.array(z.string()).optional().describe("For a notice of the hub's: the members who get a reply."),
  })
  .meta({ id: "Pending" })

const relationship = z
  .object({
    from: z.string(),
    to: z.string(),
    trust: z.number(),
    rapport: z.number(),
    respect: z.number(),
    friction: z.number(),
    familiarity: z.number(),
    interactions: z.int().describe("How many messages `from` has sent `to`."),
    lastAt: time.nullable(),
  })
  .meta({ id: "Relationship" })

const pairs = z
  .array(
    z
      .object({
        members: z.array(z.string()),
        health: z.number(),
        level: z.enum(["good", "fair", "poor"]),
        interactions: z.int(),
      })
      .meta({ id: "Pair" }),
  )
  .describe("Each pair of agents that has worked together, the least healthy first.")

const standup = z
  .object({
    markdown: z.string(),
    stalls: z.string().describe("The list of stalls with which `markdown` begins. Empty if there are none."),
    agents: z
      .array(
        z.object({
          name: z.string(),
          done: z.int(),
          failed: z.int(),
          blocked: z.int(),
          next: z.string().nullable(),
          markdown: z.string(),
        }),
      )
      .describe("Those that have a section of their own."),
    pairs,
  })
  .meta({ id: "Standup" })

const status = z
  .object({
    members: z.array(member),
    pending: z.array(pending).describe("What needs a human, the most pressing first."),
    conflicts: z.array(conflict).describe("The branches or worktrees that git could not merge at the last look."),
    relationships: z.array(relationship),
    pairs,
  })
  .meta({ id: "Status" })

export const auditEvent = z
  .object({
    seq: z.int().describe("Its place in the log, from 1, with no gaps."),
    at: time,
    type: z.string(),
    actor: z.string().nullable().describe("Who caused it, by the name that they had then."),
    message: z.string().nullable().describe("The id of the message that it is about."),
    data: z.record(z.string(), z.unknown()),
    hash: z.string(),
  })
  .meta({ id: "Event" })

export type Pending = z.output<typeof pending>
export type Standup = z.output<typeof standup>
export type Status = z.output<typeof status>
/**
 * One entry of the team's audit log.
 * @example
 * const { events } = await me.call("audit", {})
 */
export type AuditEvent = z.output<typeof auditEvent>

export const reportOperations = {
  status: {
    summary: "How the team is, and what needs a human.",
    route: "GET /v1/status",
    access: "member",
    guest: "open",
    page: true,
    input: fields({}),
    output: status,
  },
  standup: {
    summary: "Each agent's last 24 hours in its own voice, and how the pairs get on.",
    route: "GET /v1/standup",
    access: "member",
    guest: "open",
    page: true,
    input: fields({}),
    output: standup,
  },
  wakes: {
    summary: "How many turns mail has cost each agent, and how many messages and posts reached it without costing one.",
    route: "GET /v1/wakes",
    access: "human",
    page: true,
    input: fields({}),
    output: z.object({ agents: z.array(z.object({ name: z.string(), given: z.int(), spared: z.int() })) }),
  },
  audit: {
    summary: "The latest events, or those after a given one, oldest first.",
    route: "GET /v1/audit",
    access: "member",
    guest: "open",
    input: fields({
      tag: tag.optional().describe("Only events about messages with this tag."),
      message: id.optional().describe("Only events about this message."),
      after: wholeNumber(0).optional().describe("Start after the event with this number."),
      wait: wait.optional().describe("With `after`: block this long for the next event."),
      listening: flag.optional().describe("The caller shows `say` to its person, who then counts as listening."),
      limit: pageSize,
    }),
    output: z.object({
      events: z.array(auditEvent),
      cursor: z.int().describe("Pass it as `after` to go on with no gap."),
    }),
  },
  verify: {
    summary: "Check that no event or message was edited or removed.",
    route: "GET /v1/audit/verify",
    access: "human",
    input: fields({
      head: label(64).optional().describe("A head from an earlier check, which must still be in the log."),
    }),
    output: z.object({ ok: z.boolean(), count: z.int(), head: z.string(), problem: z.string().optional() }),
  },
} satisfies Operations
