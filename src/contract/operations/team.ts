import * as z from "zod"
import { EarshotError } from "../../core/errors.js"
import { isHubAddress } from "../../core/invitation.js"
import {
  duration,
  fields,
  flag,
  fraction,
  id,
  key,
  label,
  listOf,
  names,
  namesOf,
  newName,
  text,
  time,
  timeInput,
} from "../fields.js"
import { expertise, MEMBER_ALIASES, member, profile, role } from "../member.js"
import type { Operations } from "../operation.js"
import { place } from "../session.js"
import { tokenOptions, tokenView } from "../token.js"

const memberFields = {
  name: newName,
  role: role.optional(),
  profile: profile.optional(),
  ...expertise,
  groups: namesOf(newName).optional().describe("Groups to be in. They replace those that it joined before."),
  human: flag.optional(),
}

const hubAddress = label(2000).refine(isHubAddress, "the hub's address must start with http:// or https://.")
const newToken = z.object({ token: z.string(), url: z.string(), id: z.string(), expiresAt: time.nullable() })
const revoked = z.object({ revoked: z.int().describe("How many tokens and invitations that ended.") })

const pauseInput = fields({ name: text.optional().describe("Leave it out for all agents."), key })
const pauseResult = z.object({
  paused: z.boolean(),
  members: z.array(z.string()).describe("Everyone who is paused now."),
})

const trustEntry = z
  .object({
    id: z.string().describe("A hash of the entry, which changes with it."),
    path: z.string().describe("Where it stands in earshot.yaml."),
    effect: z.string(),
    trusted: z.boolean(),
    unset: z.array(z.string()).describe("The variables that it needs, and that the hub was started without."),
  })
  .meta({ id: "TrustEntry" })

export type TrustEntry = z.output<typeof trustEntry>

export const teamOperations = {
  join: {
    summary: "Add a member, change one, or bring back one that retired.",
    route: "POST /v1/members",
    access: "member",
    guest: "open",
    input: fields({ ...memberFields, key }, MEMBER_ALIASES),
    output: member,
  },
  me: {
    summary: "The member that the caller speaks as.",
    route: "GET /v1/me",
    access: "member",
    guest: "open",
    input: fields({}),
    output: z.object({
      ...member.shape,
      place: place.nullable().describe("Where a local caller works."),
      voicePrompt: z
        .string()
        .nullable()
        .describe("For its model's context, if it has a voice. It changes with the mood."),
      contextLimit: z.int().describe("Characters to put into a model's context at once."),
      textLimit: z
        .object({ characters: z.int(), bytes: z.int().optional(), lines: z.int().optional() })
        .describe("The same limit, with the UTF-8 bytes and the lines at which the caller's client cuts a text."),
    }),
  },
  report: {
    summary: "Say how the caller is doing. What isn't given stays as it was.",
    route: "POST /v1/report",
    access: "member",
    guest: "open",
    input: fields({
      context: fraction.optional().describe("How much of its context window is used, from 0 to 1."),
      headroom: fraction.optional().describe("How much of its rate limit is left, from 0 to 1."),
      resetsAt: timeInput.optional().describe("When that limit resets."),
      activity: z
        .union([z.literal(""), label(200)])
        .optional()
        .describe("What it is doing. Empty clears it."),
      key,
    }),
    output: member,
  },
  rename: {
    summary: "Rename a member. Its mail, history and tokens go with it.",
    route: "POST /v1/members/:name/rename",
    access: "member",
    // The settings route mail by name, even to names that nobody has yet, so a guest could rename itself to get it.
    guestRefusal: (guest) =>
      new EarshotError("forbidden", `${guest}'s token may not rename a member.`, "Ask the human."),
    input: fields({ name: text, to: newName, key }),
    output: member,
  },
  retire: {
    summary: "Retire a member. It can no longer send or be written to, and its history stays.",
    route: "POST /v1/members/:name/retire",
    access: "member",
    guest: "open",
    input: fields({ name: text, key }),
    output: member,
  },
  pause: {
    summary: "Keep mail, wake nobody and hold deadlines, for one member or all agents.",
    route: "POST /v1/pause",
    access: "member",
    guest: "open",
    page: true,
    input: pauseInput,
    output: pauseResult,
  },
  resume: {
    summary: "End a pause.",
    route: "POST /v1/resume",
    access: "human",
    page: true,
    input: pauseInput,
    output: pauseResult,
  },
  invite: {
    summary: "Add a member, and make a string with which it joins from elsewhere, once. It is shown once.",
    route: "POST /v1/invitations",
    access: "human",
    input: fields(
      {
        ...memberFields,
        rooms: names.optional().describe("Rooms to be in, besides those that everyone is in."),
        ...tokenOptions,
        expires: duration.optional().describe("How long it can be accepted. By default 24h."),
        url: hubAddress.optional().describe("Where the guest reaches this hub. By default where the caller did."),
        replaces: id.optional().describe("A token of the member's that ends when this is accepted. Its limits go on."),
        key,
      },
      { ...MEMBER_ALIASES, room: "rooms" },
    ),
    output: z.object({
      ...tokenView.shape,
      invitation: z.string(),
      url: z.string(),
      isNew: z.boolean().describe("False if the member was on the team already."),
    }),
  },
  accept: {
    summary: "Exchange an invitation, whose secret is the bearer token here, for a token. The same key gives it again.",
    route: "POST /v1/invitations/accept",
    access: "member",
    guest: "open",
    token: "invitation",
    input: fields({ key }),
    output: z.object({ token: z.string(), member }),
  },
  leave: {
    summary: "Revoke the token that this call comes with. The member and its mail stay.",
    route: "POST /v1/leave",
    access: "member",
    guest: "open",
    input: fields({ key }),
    output: revoked,
  },
  createToken: {
    summary: "Make a token that speaks as one member. It is shown once.",
    route: "POST /v1/tokens",
    access: "human",
    input: fields({ name: text, ...tokenOptions, key }),
    output: newToken,
  },
  tokens: {
    summary: "The tokens, open invitations and signed-in browsers: all, or one member's.",
    route: "GET /v1/tokens",
    access: "human",
    input: fields({ name: text.optional() }),
    output: z.object({ tokens: z.array(tokenView) }),
  },
  rotateToken: {
    summary: "Replace a token with a new one that has the same limits and lifetime.",
    route: "POST /v1/tokens/rotate",
    access: "human",
    input: fields({
      name: text,
      id: id.optional().describe("Which, if the member has several."),
      grace: duration.optional().describe("How much longer the old one works. By default it ends at once."),
      key,
    }),
    output: newToken,
  },
  revokeToken: {
    summary: "Revoke every token and invitation of a member, or one, and end their open calls.",
    route: "POST /v1/tokens/revoke",
    access: "human",
    input: fields({ name: text, id: id.optional().describe("Only this one."), key }),
    output: revoked,
  },
  trustEntries: {
    summary: "The entries of the settings that start a program or send something to an address.",
    route: "GET /v1/trust",
    access: "human",
    input: fields({}),
    output: z.object({ entries: z.array(trustEntry) }),
  },
  trust: {
    summary: "Allow those entries, exactly as they stand now.",
    route: "POST /v1/trust",
    access: "human",
    input: fields({
      ids: listOf(id).optional().describe("Only these, which is refused if one has changed. By default all."),
      revoke: flag.optional().describe("Take the permission back instead."),
      key,
    }),
    output: z.object({ trusted: z.array(trustEntry).describe("All that is allowed now.") }),
  },
} satisfies Operations
