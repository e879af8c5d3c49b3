import { type Mode, priorityRank } from "../../../contract/kinds.js"
import type { Content } from "../../../contract/message.js"
import type { Rule } from "../../../contract/settings/rule.js"
import { EarshotError } from "../../../core/errors.js"
import { listed, normalized, quoted } from "../../../core/text.js"
import type { Context } from "../../team/context.js"
import type { Roster } from "../../team/roster.js"
import type { Teammate } from "../../team/teammate.js"
import type { Draft, Stage } from "../draft.js"
import { textsIn } from "../json-texts.js"
import { containsPhrase } from "./phrases.js"

/** Applies every matching rule in the settings, in order. */
export const applyRules: Stage = (draft, { roster, settings }) => {
  for (const [index, rule] of settings.rules.entries()) {
    if (!matches(rule.when, draft, roster)) continue
    const label = `rule ${rule.name ? quoted(rule.name) : index + 1}`
    const reason = rule.then.deny?.replace(/\.$/, "")
    if (reason !== undefined)
      throw new EarshotError("denied", `${label} in earshot.yaml refuses this message: ${reason}.`)
    const effects = applyActions(rule.then, draft, roster)
    draft.notes.push(`R${label.slice(1)} applied: ${effects.join("; ") || "nothing to change"}.`)
  }
}

/** Whether the message is urgent, or a rule will make it so. For stages that run before the rules. */
export function willBeUrgent(draft: Draft, { roster, settings }: Context): boolean {
  const raises = ({ when, then }: Rule) => then.priority === "urgent" && matches(when, draft, roster)
  return draft.priority === "urgent" || settings.rules.some(raises)
}

/** Whether a rule would refuse the message only because it went to this member. */
export function isDeniedFor(member: Teammate, draft: Draft, { roster, settings }: Context): boolean {
  const refusesWith = (recipients: Draft["recipients"]) => (rule: Rule) =>
    matches(rule.when, { ...draft, recipients }, roster)
  return settings.rules
    .filter(({ when, then }) => then.deny && when.to)
    .filter(refusesWith(new Map([[member.id, { member, mode: draft.mode, copied: false }]])))
    .some((rule) => !refusesWith(new Map())(rule))
}

const searchableTexts = new WeakMap<Content, string>()

/** Built once for all rules. The separator keeps a phrase from matching across two parts. */
function searchableText(content: Content): string {
  const { subject, text, display = "", data, options = [] } = content
  const all =
    searchableTexts.get(content) ??
    normalized([subject ?? "", text, display, ...textsIn(data), ...options].join(" | "), "NFKC")
  searchableTexts.set(content, all)
  return all
}

function matches(when: Rule["when"], draft: Draft, roster: Roster): boolean {
  const isAddressed = ({ id }: Teammate) => draft.recipients.get(id)?.copied === false
  const isSender = ({ id }: Teammate) => id === draft.sender.id
  // `to: all` means a broadcast, and `to: qa` a message to that group, not any message to someone in it.
  const reaches = (name: string) => {
    const member = roster.findByAnyName(name)
    return member
      ? isAddressed(member)
      : draft.audience.includes((roster.findGroup(name) ?? roster.findRoom(name))?.name ?? "")
  }
  return (
    (when.from?.some((name) => membersNamed(roster, name)?.some(isSender)) ?? true) &&
    (when.to?.some(reaches) ?? true) &&
    (when.kind?.includes(draft.kind) ?? true) &&
    (when.tag?.some((tag) => draft.tags.has(tag)) ?? true) &&
    [when.contains, when.with].every((phrases) => !phrases || containsPhrase(searchableText(draft.content), phrases))
  )
}

function membersNamed(roster: Roster, name: string): Teammate[] | undefined {
  const member = roster.findByAnyName(name)
  return member && !member.retired ? [member] : roster.findGroup(name)?.members
}

/** Returns a phrase for each change, for the receipt. */
function applyActions(then: Rule["then"], draft: Draft, roster: Roster): string[] {
  const effects: string[] = []
  const report = (verb: string, names: string[]) => names.length > 0 && effects.push(`${verb} ${listed(names)}`)
  const others = (names: string[]) =>
    names.flatMap((name) => membersNamed(roster, name) ?? []).filter(({ id }) => id !== draft.sender.id)

  if (then.priority && priorityRank(then.priority) < priorityRank(draft.priority)) {
    draft.priority = then.priority
    effects.push(`priority raised to ${then.priority}`)
  }
  if (then.mode) effects.push(setMode(draft, then.mode))

  const copied: string[] = []
  for (const member of others([...then.copy, ...then.wake])) {
    if (draft.recipients.has(member.id)) continue
    // A copy is for information, so it costs no turn unless the rule asks for one.
    draft.recipients.set(member.id, { member, mode: draft.mode === "passive" ? "passive" : "quiet", copied: true })
    copied.push(member.name)
  }
  report("copied to", copied)

  const toWake = [...new Set(others(then.wake))]
  for (const { id } of draft.mode === "passive" ? [] : toWake) {
    const recipient = draft.recipients.get(id)
    if (recipient) Object.assign(recipient, { mode: "wake", isWokenByRule: true })
  }
  const woken = toWake.map(({ name }) => name)
  report(draft.mode === "passive" ? "passive, so it doesn't wake" : "wakes", woken)
  const unknown = [...then.copy, ...then.wake].filter((name) => !membersNamed(roster, name))
  report("nobody here is called", unknown.map(quoted))

  for (const tag of then.tag) draft.tags.add(tag)
  report("tagged", then.tag)
  if (then.retain) {
    draft.retain = true
    effects.push("marked for keeping")
  }
  return effects
}

function setMode(draft: Draft, mode: Mode): string {
  if (draft.mode === "passive" && mode !== "passive") return "it stays passive"
  draft.mode = mode
  for (const recipient of draft.recipients.values()) recipient.mode = mode
  return `mode set to ${mode}`
}
