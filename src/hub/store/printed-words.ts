import { orNull } from "../../core/errors.js"

// Besides mail and tasks, the hub stores some of what agents print and run, to explain a stall. Nobody chose to send
// those words, and they may hold secrets. These are all the places, for erasing and for leaving them out of an export.

type Texted = { text?: string | null } | null

interface SessionWords {
  lastText?: string | null
  turn?: { lastText: string | null }
  calls?: unknown
  dialog?: Texted
  runningTool?: Texted
  retrying?: Texted
}

interface MemberWords {
  stall: { quote: string | null } | null
  turns: { failure?: Texted } | null
}

const withoutText = (holder?: Texted) => (holder?.text ? { ...holder, text: null } : holder)

export function sessionWithoutWords<Session extends SessionWords>(session: Session): Session {
  const { lastText, turn, dialog, runningTool, retrying } = session
  return {
    ...session,
    lastText: lastText && null,
    turn: turn && { ...turn, lastText: null },
    calls: undefined,
    dialog: dialog && { ...dialog, text: undefined },
    runningTool: withoutText(runningTool),
    retrying: withoutText(retrying),
  }
}

export function memberWithoutWords<Member extends MemberWords>(member: Member): Member {
  const { stall, turns } = member
  return {
    ...member,
    stall: stall && { ...stall, quote: null },
    turns: turns && { ...turns, failure: withoutText(turns.failure) },
  }
}

/** A table's row as it is exported. */
export function rowWithoutWords(table: string, row: object): object {
  // An export is how a damaged team is rescued, so a column that isn't JSON must not stop it.
  const parsed = (column: string) => orNull(() => JSON.parse(Reflect.get(row, column) ?? "null"))
  if (table === "sessions") {
    // A held dialog has all that would run. An erase releases its hook, and an export has no hook to answer.
    const { heldDialogs, ...details } = parsed("details") ?? {}
    return { ...row, details: JSON.stringify(sessionWithoutWords(details)) }
  }
  if (table !== "members") return row
  const { stall, turns } = memberWithoutWords({ stall: parsed("stall"), turns: parsed("turns") })
  return { ...row, stall: stall && JSON.stringify(stall), turns: turns && JSON.stringify(turns) }
}
