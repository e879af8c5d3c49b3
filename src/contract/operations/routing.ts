import * as z from "zod"
import { fields, fraction, id, key, label, names, newName, text, time, wait } from "../fields.js"
import { member } from "../member.js"
import { message } from "../message.js"
import type { Operations } from "../operation.js"
import { digest, explanation, room } from "../routing.js"

const members = names.optional().describe("Members and groups. By default the caller.")

const bid = {
  confidence: fraction.optional().describe("How sure it is that it can answer. By default 0.9."),
  scope: label(200).optional().describe("The part that it would answer. By default all of it."),
}

/** What the operations that change the routing of one post have in common. */
function routingChange<Shape extends z.ZodRawShape>(verb: string, shape: Shape) {
  return {
    route: `POST /v1/routings/:id/${verb}`,
    access: "member",
    input: fields({ id, ...shape, key }),
    output: explanation,
  } as const
}

export const routingOperations = {
  rooms: {
    summary: "The rooms. A guest sees only its own.",
    route: "GET /v1/rooms",
    access: "member",
    guest: "open",
    page: true,
    input: fields({}),
    output: z.object({ rooms: z.array(room) }),
  },
  createRoom: {
    summary: "Create a room, with the caller in it.",
    route: "POST /v1/rooms",
    access: "member",
    guest: "mayCreateRoom",
    page: true,
    input: fields({ name: newName, members: names.optional().describe("Further members and groups."), key }),
    output: room,
  },
  joinRoom: {
    summary: "Join a room, or add others to it.",
    route: "POST /v1/rooms/:name/join",
    access: "member",
    guest: "open",
    page: true,
    input: fields({ name: text, members, key }),
    output: room,
  },
  leaveRoom: {
    summary: "Leave a room, or take others out of it.",
    route: "POST /v1/rooms/:name/leave",
    access: "member",
    guest: "open",
    page: true,
    input: fields({ name: text, members, key }),
    output: room,
  },
  explainRoute: {
    summary: "Who was chosen to answer a post, with the scores, the evidence and the claims.",
    route: "GET /v1/routings/:id",
    access: "member",
    guest: "open",
    page: true,
    input: fields({ id, wait: wait.optional().describe("Block this long for the choice to be final.") }),
    output: explanation,
  },
  claimRoute: {
    summary: "Say that you will answer a post.",
    ...routingChange("claim", bid),
    guest: "mayPostScope",
  },
  deferRoute: {
    summary: "Say that another should answer it.",
    ...routingChange("defer", { to: text.optional() }),
    guest: "mayPassPostOn",
  },
  synthesizeRoute: {
    summary: "Offer, or ask, to answer it together: one drafts, and the other builds on the draft.",
    ...routingChange("synthesize", {
      ...bid,
      to: text
        .optional()
        .describe("Once you are its responder: who should build on your draft. By default the next best."),
    }),
    guest: "mayPostInRoom",
  },
  overrideRoute: {
    summary: "Choose who answers a post. What is still unread is withdrawn, and the router learns from it.",
    ...routingChange("override", { to: names }),
    access: "human",
    page: true,
  },
  offers: {
    summary: "Sign up to negotiate, and take the posts that are a close call. Each is offered once.",
    route: "POST /v1/offers",
    access: "member",
    guest: "open",
    input: fields({ wait: wait.optional(), reader: label(100).optional().describe("Names this subscription."), key }),
    output: z.object({
      offers: z.array(
        z.object({
          message,
          score: z.number().describe("The router's own, which stands if you say nothing."),
          closesAt: time,
        }),
      ),
    }),
  },
  stopOffers: {
    summary: "End a subscription to offers. With the last one, the caller no longer negotiates.",
    route: "POST /v1/offers/stop",
    access: "member",
    guest: "open",
    input: fields({ reader: label(100).optional(), key }),
    output: z.object({ negotiates: z.boolean() }),
  },
  digest: {
    summary: "What the router has learned.",
    route: "GET /v1/digest",
    access: "member",
    guest: "open",
    page: true,
    input: fields({}),
    output: digest,
  },
  acceptSuggestion: {
    summary: "Add the subjects that the digest suggests to an agent's profile.",
    route: "POST /v1/digest/accept",
    access: "human",
    page: true,
    input: fields({ name: text, subjects: names.optional().describe("Only these of them."), key }),
    output: member,
  },
} satisfies Operations
