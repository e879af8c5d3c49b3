import * as z from "zod"
import { time } from "./fields.js"

export const routing = z
  .object({
    mode: z
      .enum(["solo", "parallel", "synthesis"])
      .describe("One agent answers, several answer apart, or one builds on another's draft."),
    responders: z.array(z.string()).describe("In a synthesis, the one that drafts and then the one that builds on it."),
    deferred: z.array(z.string()).describe("The room's other agents, which are not woken."),
    confidence: z.number().describe("From 0 to 1."),
    reason: z.string(),
    final: z
      .boolean()
      .describe("False while agents negotiate or a model is asked. Until then nobody has been sent the post."),
  })
  .meta({ id: "Routing" })

export const explanation = z
  .object({
    ...routing.shape,
    id: z.string(),
    room: z.string(),
    scores: z
      .array(z.object({ name: z.string(), score: z.number(), evidence: z.array(z.string()) }))
      .describe("The router's own, the best first."),
    claims: z.array(
      z.object({
        from: z.string(),
        action: z.enum(["claim", "defer", "synthesize"]),
        confidence: z.number().nullable(),
        scope: z.string().nullable(),
        to: z.string().nullable(),
        at: time,
      }),
    ),
    steps: z.array(z.object({ at: time, text: z.string() })).describe("All that was decided about it, in order."),
  })
  .meta({ id: "Explanation" })

export const digest = z
  .object({
    lessons: z.int().describe("How many answers, claims and overrides it has learned from."),
    agents: z.array(
      z.object({
        name: z.string(),
        lessons: z.int(),
        topics: z.array(z.object({ topic: z.string(), confidence: z.number() })),
      }),
    ),
    complements: z.array(z.object({ members: z.array(z.string()), topics: z.array(z.string()) })),
    suggestions: z
      .array(z.object({ name: z.string(), subjects: z.array(z.string()) }))
      .describe("Subjects that an agent has shown it handles, and that its profile lacks."),
  })
  .meta({ id: "Digest" })

export const room = z
  .object({ name: z.string(), members: z.array(z.string()), lastPost: time.nullable() })
  .meta({ id: "Room" })

/**
 * Who was chosen to answer a post in a room, and why.
 * @example
 * const { routing } = await me.send("coordination", "Who can fix the build?", { kind: "request" })
 */
export type Routing = z.output<typeof routing>
export type Explanation = z.output<typeof explanation>
export type DigestView = z.output<typeof digest>
export type RoomView = z.output<typeof room>

/** The stored form of a routing, with members by id. */
export type RoutingOutcome = Omit<Routing, "responders" | "deferred"> &
  Record<"responders" | "deferred", readonly number[]>
