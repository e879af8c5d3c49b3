import * as z from "zod"
import { label, namesOf, newName, share, time } from "./fields.js"
import { stall } from "./stall.js"

export const role = label(100)
export const profile = label(4000)

const phrases = namesOf(label(100)).refine(({ length }) => length <= 200, "give at most 200 skills or subjects.")

export const expertise = {
  skills: phrases.optional().describe("What it can do, for the router."),
  subjects: phrases.optional().describe("What it knows about, for the router."),
  passesTo: namesOf(newName).optional().describe("To whom it may pass a post on. By default anyone."),
}

export const needs = z
  .object({ energy: share, focus: share, morale: share, social: share, knowledge: share, patience: share })
  .meta({ id: "Needs" })

const remark = z.object({ text: z.string(), at: time }).nullable()

const character = z.object({
  mood: z
    .string()
    .nullable()
    .describe("Null for a human, where character is off, and in place of a good mood if it is stalled or closed."),
  needs: needs.nullable(),
  voice: z.string().nullable(),
  buffer: z.string().nullable().describe("The member that stands in while it rests, or is at its rate limit."),
  rest: z
    .object({ since: time, until: time.nullable().describe("When it is expected back, if that is known.") })
    .nullable(),
  lastLine: remark.describe("The last thing that the hub told the human in its voice."),
  lastInitiative: remark.describe("The last thing that it did unasked."),
})

const hosted = z
  .object({
    by: z.enum(["model", "command", "acp", "a2a"]),
    hindrance: z
      .object({
        code: z.enum(["untrusted", "no_hub", "unset", "wake_off", "budget", "rate_limit", "failed"]),
        why: z.string(),
      })
      .nullable()
      .describe("What keeps its mail waiting."),
    tokens: z
      .object({ today: z.int().describe("Since midnight UTC."), total: z.int(), budget: z.int().nullable() })
      .nullable()
      .describe("Null where none are counted."),
  })
  .meta({ id: "Hosted" })

export const member = z
  .object({
    name: z.string(),
    role: z.string().nullable(),
    profile: z.string().nullable(),
    skills: z.array(z.string()),
    subjects: z.array(z.string()),
    passesTo: z.array(z.string()),
    groups: z.array(z.string()),
    human: z.boolean(),
    state: z.enum(["working", "idle", "waiting", "resting", "offline", "retired"]),
    stall: stall.nullable().describe("Why its work has stopped, if it has."),
    paused: z.boolean(),
    down: z.boolean().describe("A human has stopped it with earshot down, and earshot up brings it back."),
    lastSeen: time.nullable(),
    unread: z.int().describe("Messages that it has not confirmed, passive ones included."),
    oldestUnread: time.nullable().describe("When the oldest of them was sent."),
    wakes: z.int().describe("How many turns mail has really started or extended."),
    client: z.string().nullable().describe("The coding client that has it open."),
    whyNoWake: z.string().nullable().describe("Why its client can't be woken, and sees mail only at its next turn."),
    hosted: hosted.nullable().describe("Null unless the hub runs it."),
    context: share.nullable().describe("How much of its context window is used."),
    headroom: share.nullable().describe("How much of its rate limit is left."),
    activity: z.string().nullable(),
    ...character.shape,
  })
  .meta({ id: "Member" })

/**
 * An agent or a human on the team, as it is now.
 * @example
 * const { members } = await me.call("status", {})
 * const idle = members.filter(({ state }) => state === "idle")
 */
export type Member = z.output<typeof member>
export type Hosted = z.output<typeof hosted>
export type Needs = z.output<typeof needs>
export type Character = z.output<typeof character>

export const MEMBER_ALIASES = { group: "groups", description: "profile", topics: "subjects" }
