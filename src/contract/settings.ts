import * as z from "zod"
import { isRecord } from "../core/json.js"
import { DEFAULT_LIMITS } from "../core/limits.js"
import { EVERYONE, HUB, HUMAN, nameKey } from "../core/names.js"
import {
  alsoAccepts,
  choice,
  durationSetting,
  fields,
  flag,
  foldSpelling,
  label,
  lenient,
  names,
  namesOf,
  newName,
  text,
  wholeNumber,
} from "./fields.js"
import { expertise, MEMBER_ALIASES, profile, role } from "./member.js"
import { kind } from "./message.js"
import { retention } from "./settings/archive.js"
import { roles, worktrees } from "./settings/briefing.js"
import { character } from "./settings/character.js"
import { standup } from "./settings/reports.js"
import { router } from "./settings/routing.js"
import { rule } from "./settings/rule.js"
import { type ClientRun, type Run, run } from "./settings/run.js"
import { type Voice, voiceChoice } from "./settings/voice.js"
import { webhooks } from "./settings/webhooks.js"
import { discipline, triggers } from "./settings/work.js"

/** Names that every team has, and that no member or group can take. */
export const BUILT_IN_NAMES: ReadonlyMap<string, string> = new Map([
  [HUB, "the hub's own name"],
  [EVERYONE, "the group of everyone"],
  ["broadcast", "the group of everyone"],
  ["general", "a room"],
  ["coordination", "a room"],
])

const declaredMember = fields(
  {
    role: role.optional(),
    profile: profile.optional(),
    ...expertise,
    groups: namesOf(newName).default([]),
    human: flag.optional(),
    wake: flag.optional(),
    voice: voiceChoice.optional(),
    buffer: text.optional(),
    run: run.optional(),
  },
  MEMBER_ALIASES,
).transform(({ run, ...entry }) => ({ ...entry, ...splitRun(run) }))

/** `run` stays only for a member that the hub runs itself. A coding client's becomes `client`. */
function splitRun(run: Run | ClientRun | undefined): { run?: Run; client?: ClientRun } {
  return run?.by === "client" ? { client: run } : run ? { run } : {}
}

// `members: [sam, tess]` is short for entries with nothing in them.
const members = lenient(
  z.record(newName, declaredMember),
  (value) =>
    Array.isArray(value) && value.every((name) => typeof name === "string")
      ? Object.fromEntries(value.map((name) => [name, {}]))
      : value,
  alsoAccepts(z.array(newName)),
).superRefine((declared, context) => {
  const seen = new Map<string, string>()
  const addIssue = (path: string[], message: string) => context.addIssue({ code: "custom", path, message })
  for (const name of Object.keys(declared)) {
    const holder = BUILT_IN_NAMES.get(nameKey(name)) ?? seen.get(nameKey(name))
    if (holder) addIssue([name], `a member can't be called ${name}: that is ${holder}.`)
    seen.set(nameKey(name), `the member ${name}`)
  }
  for (const [name, { groups, buffer, human, run, client }] of Object.entries(declared)) {
    if ((run || client) && (human || nameKey(name) === HUMAN))
      addIssue([name, "run"], `${name} is a human, so the hub can't run it. Take out run, or name another member.`)
    if (buffer !== undefined && nameKey(buffer) === nameKey(name))
      addIssue([name, "buffer"], `${name} can't be its own buffer. Name another member.`)
    for (const group of groups) {
      const holder = BUILT_IN_NAMES.get(nameKey(group)) ?? seen.get(nameKey(group))
      if (holder) addIssue([name, "groups"], `a group can't be called ${group}: that is ${holder}.`)
    }
  }
})

const jsonSchema = z.custom<Record<string, unknown>>(isRecord, "schema must be a JSON Schema, written as YAML or JSON.")

const kinds = lenient(z.record(z.string(), fields({ schema: jsonSchema })), (value, addIssue) => {
  if (!isRecord(value)) return value
  return Object.fromEntries(
    Object.entries(value).map(([written, entry]) => {
      const known = kind.safeParse(written)
      if (!known.success) addIssue(known.error.issues[0]?.message ?? "", [written])
      return [known.data ?? foldSpelling(written), entry]
    }),
  )
})

export const settings = fields({
  name: label(100).optional(),
  wake: flag.default(true),
  dialogs: choice("a place to answer dialogs", ["local", "remote"]).default("local"),
  character,
  standup,
  retention,
  discipline,
  triggers,
  roles,
  worktrees,
  router,
  webhooks,
  members: members.default({}),
  rules: z.array(rule).default([]),
  kinds: kinds.default({}),
  timing: fields({
    reply: durationSetting("30m"),
    lease: durationSetting("60s"),
    nudge: durationSetting("2m"),
    silent: durationSetting("10m"),
    offline: durationSetting("3m"),
    gone: durationSetting("1h"),
    reservation: durationSetting("1h"),
    shutdown: durationSetting("4h"),
  }).prefault({}),
  limits: fields({
    size: wholeNumber(1, 64 * 1024 * 1024).default(DEFAULT_LIMITS.size),
    depth: wholeNumber(1, 500).default(DEFAULT_LIMITS.depth),
    recipients: wholeNumber(1).default(DEFAULT_LIMITS.recipients),
    rate: wholeNumber(1).default(DEFAULT_LIMITS.rate),
    burst: wholeNumber(1).default(DEFAULT_LIMITS.burst),
    context: wholeNumber(1000).default(DEFAULT_LIMITS.context),
    chain: wholeNumber(0).default(DEFAULT_LIMITS.chain),
    exempt: names.default([]),
  }).prefault({}),
})

export type DeclaredMember = z.output<typeof declaredMember>

/** Returns what is wrong with a message's data, or null. */
export type DataCheck = (data: unknown) => string | null

export type Settings = z.output<typeof settings> & {
  dataChecks: ReadonlyMap<string, DataCheck>
  /** The voices that users have written, by the path that the settings give. */
  voices: ReadonlyMap<string, Voice>
}
