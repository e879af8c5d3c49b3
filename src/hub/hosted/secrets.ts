import type { Run } from "../../contract/settings/run.js"
import type { Environment } from "../../core/environment.js"
import { isRecord } from "../../core/json.js"
import { readVariable } from "../team/variables.js"
import type { HostedTurn } from "./driver.js"

// The hub's environment holds everybody's keys. Each goes only where its entry says, and never into a message.

/** What a program needs to find its tools and its files, on Unix and on Windows. */
const ORDINARY =
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|XDG_\w+|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|PATHEXT|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|TEMP|TMP|USERPROFILE|USERNAME|APPDATA|LOCALAPPDATA|PROGRAMFILES)$/i
const SOUNDS_SECRET = /KEY|TOKEN|SECRET|PASS|AUTH|CREDENTIAL|WEBHOOK|DSN/i
/** Anything shorter would be found in ordinary words. */
const SHORTEST_SECRET = 8

export function ordinaryEnvironment(): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value = ""]) => (ORDINARY.test(name) ? [[name, value]] : [])),
  )
}

/** An entry of `env` is a name, or `NAME=value`. */
function withValue(entry: string): [name: string, value: string | undefined] {
  const [, name = entry, value = readVariable(entry)] = /^(\w+)=(.*)$/s.exec(entry) ?? []
  return [name, value]
}

/** With it, the `earshot` command speaks as the member. */
export function environmentFor({ run, name, dir }: HostedTurn<Run & { env: string[] }>): Environment {
  return { ...ordinaryEnvironment(), ...Object.fromEntries(run.env.map(withValue)), EARSHOT_AS: name, EARSHOT_DIR: dir }
}

/** Puts the variable's name in the place of each key that this member was given. */
export function redactSecrets<Value>(value: Value, run: Run): Value {
  const secrets =
    "env" in run
      ? run.env.map(withValue).filter(([name]) => SOUNDS_SECRET.test(name))
      : [[run.key, readVariable(run.key)]]
  const hide = (item: unknown): unknown => {
    if (Array.isArray(item)) return item.map(hide)
    if (isRecord(item))
      return Object.fromEntries(Object.entries(item).map(([field, part]) => [hide(field), hide(part)]))
    if (typeof item !== "string") return item
    return secrets.reduce<string>(
      (text, [name, secret = ""]) => (secret.length < SHORTEST_SECRET ? text : text.split(secret).join(`[$${name}]`)),
      item,
    )
  }
  return hide(value) as Value
}
