export const PRIORITIES = ["low", "normal", "high", "urgent"] as const
export type Priority = (typeof PRIORITIES)[number]

/** For sorting: urgent is 0, and low is last. */
export function priorityRank(priority: Priority): number {
  return PRIORITIES.length - 1 - PRIORITIES.indexOf(priority)
}

/** `wake` starts a turn. `quiet` is delivered with a turn that happens anyway. `passive` waits to be pulled. */
export const MODES = ["wake", "quiet", "passive"] as const
export type Mode = (typeof MODES)[number]

/** The columns of the table of kinds. A row gives only those in which its kind differs from a plain message. */
interface KindTraits {
  /** Other spellings that senders may use. */
  aliases?: readonly string[]
  /** The default delivery mode. A plain message wakes. */
  mode: Mode
  /** The default priority. A plain message's is normal. */
  priority: Priority
  /** By default the message is a request, which is tracked until it is answered. */
  needsAnswer?: true
  /** As a reply, the message only reports progress, and leaves the request open. */
  leavesOpen?: true
  /** Without `replyTo`, the message answers the one open request, or proposal, that it can mean. */
  answers?: "any request" | "proposal"
  /** Even with a text like "OK", the message is never taken for a bare acknowledgement and made quiet. */
  neverBare?: true
  /** If an agent sends it, a hosted or OpenClaw recipient's final words are not sent back, since that would loop. */
  endsExchange?: true
  /** If the hub wrote it for a member, a receipt doesn't warn that it is still unread. */
  smallTalk?: true
  /** What the message does to needs and relationships, in hub/character/reactions.ts. */
  effect?: "thanks" | "friction" | "setback" | "company" | "initiative"
  /** The MCP tool `msg_send` doesn't list the kind. A listed name counts towards the tools' 6,000 bytes. */
  hiddenFromTools?: true
  /** The badge on the web page. Without a label there is no badge. */
  label?: string
  /** The badge's colour. The default is grey. */
  tone?: "red" | "amber" | "green" | "blue" | "accent"
  /** When the web page's composer offers the kind. */
  composer?: "always" | "in replies"
  /** The web page shows a member's message to a human as a toast. */
  toast?: true
}

const PLAIN: KindTraits = { mode: "wake", priority: "normal" }
const REQUEST = { needsAnswer: true, neverBare: true } as const
const OPINION = { answers: "any request", neverBare: true, composer: "in replies" } as const

const TABLE = {
  message: {},
  request: { ...REQUEST, aliases: ["question"], label: "Question", tone: "blue", composer: "always" },
  request_help: { ...REQUEST, label: "Needs help", tone: "blue" },
  handoff: { ...REQUEST, label: "Handoff", tone: "blue" },
  proposal: {
    ...REQUEST,
    aliases: ["propose"],
    effect: "initiative",
    label: "Proposal",
    tone: "accent",
    composer: "always",
  },
  blocker_alert: { ...REQUEST, priority: "high", label: "Blocker", tone: "amber" },
  escalation: { ...REQUEST, priority: "high", label: "Escalation", tone: "red" },
  response: { answers: "any request", endsExchange: true },
  approval: { ...OPINION, endsExchange: true, label: "Approval", tone: "green" },
  rejection: { ...OPINION, endsExchange: true, effect: "setback", label: "Rejection", tone: "red" },
  disagreement: { ...OPINION, answers: "proposal", effect: "friction", label: "Disagreement", tone: "amber" },
  flag: { neverBare: true, label: "Flag", tone: "amber", composer: "always" },
  say: { neverBare: true, hiddenFromTools: true, label: "Said", tone: "accent", toast: true },
  status_update: { mode: "quiet", leavesOpen: true, neverBare: true, smallTalk: true, label: "Status", toast: true },
  heads_up: { aliases: ["notification", "inform"], mode: "quiet", label: "Heads-up", composer: "always" },
  check_in: { mode: "quiet", priority: "low", smallTalk: true, effect: "company", label: "Check-in" },
  gratitude: {
    mode: "quiet",
    priority: "low",
    endsExchange: true,
    effect: "thanks",
    label: "Thanks",
    composer: "always",
  },
  ingest: { mode: "passive", leavesOpen: true, neverBare: true, label: "Report", composer: "always" },
} as const satisfies Record<string, Partial<KindTraits>>

export type Kind = keyof typeof TABLE
type KindAlias = Extract<(typeof TABLE)[Kind], { aliases: unknown }>["aliases"][number]

export const KIND_NAMES = Object.keys(TABLE) as [Kind, ...Kind[]]

export const KINDS = Object.fromEntries(KIND_NAMES.map((kind) => [kind, { ...PLAIN, ...TABLE[kind] }])) as Record<
  Kind,
  KindTraits
>

export const KIND_ALIASES = Object.fromEntries(
  KIND_NAMES.flatMap((kind) => (KINDS[kind].aliases ?? []).map((alias) => [alias, kind])),
) as Record<KindAlias, Kind>

/** For a stored or received message. A kind that only a later version knows counts as a plain message. */
export function traitsOf(kind: string): KindTraits {
  return KINDS[kind as Kind] ?? PLAIN
}

export function kindsWhere(test: (traits: KindTraits) => boolean | undefined): Kind[] {
  return KIND_NAMES.filter((kind) => test(KINDS[kind]))
}

/** As in "an ingest" or "a request". */
export function withArticle(kind: Kind): string {
  return `${/^[aeiou]/.test(kind) ? "an" : "a"} ${kind}`
}

/** Whether a reply to a request leaves the request open. */
export function isInterim(kind: string, { acknowledgement }: { acknowledgement?: boolean }): boolean {
  return Boolean(traitsOf(kind).leavesOpen || acknowledgement)
}
