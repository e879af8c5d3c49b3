import type { Run } from "../../contract/settings/run.js"
import type { Environment } from "../../core/environment.js"
import { isRecord } from "../../core/json.js"
import { proxiesWithPasswords } from "../../shared/proxy/proxy-variables.js"
import { readVariable } from "../team/variables.js"
import type { HostedTurn } from "./driver.js"

// The hub's environment holds everybody's keys. Each goes only where its entry says, and never into a message.

/** What a program needs to find its tools, its files and its proxy, on Unix and on Windows. */
const BASE_VARIABLES =
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|TMPDIR|XDG_\w+|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY|PATHEXT|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|TEMP|TMP|USERPROFILE|USERNAME|APPDATA|LOCALAPPDATA|PROGRAMFILES)$/i
const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|AUTH|CREDENTIAL|WEBHOOK|DSN/i
/** A shorter value would also match ordinary words. */
const MIN_SECRET_LENGTH = 8

export function baseEnvironment(): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value = ""]) => (BASE_VARIABLES.test(name) ? [[name, value]] : [])),
  )
}

/** An entry of `env` is a name, or `NAME=value`. */
function parseEnvEntry(entry: string): [name: string, value: string | undefined] {
  const [, name = entry, value = readVariable(entry)] = /^(\w+)=(.*)$/s.exec(entry) ?? []
  return [name, value]
}

/** A program's environment, in which the `earshot` command speaks as the member. */
export function environmentFor({ run, name, dir }: HostedTurn<"command" | "acp">): Environment {
  return { ...baseEnvironment(), ...Object.fromEntries(run.env.map(parseEnvEntry)), EARSHOT_AS: name, EARSHOT_DIR: dir }
}

/** A key as it is, as it stands in a query, and as Basic authentication sends it. */
function formsOf(key = ""): string[] {
  if (key.length < MIN_SECRET_LENGTH) return []
  return [key, String(new URLSearchParams({ "": key })).slice(1), Buffer.from(key).toString("base64")]
}

/** Replaces each key that the member was given by the name of its variable. */
export function redactSecrets<Value>(value: Value, run: Run): Value {
  const secrets =
    "env" in run
      ? [...run.env.map(parseEnvEntry).filter(([name]) => SECRET_NAME.test(name)), ...proxiesWithPasswords(process.env)]
      : formsOf(readVariable(run.key)).map((form) => [run.key, form])
  const redact = (item: unknown): unknown => {
    if (Array.isArray(item)) return item.map(redact)
    if (isRecord(item))
      return Object.fromEntries(Object.entries(item).map(([field, part]) => [redact(field), redact(part)]))
    if (typeof item !== "string") return item
    return secrets.reduce<string>(
      (text, [name, secret = ""]) => (secret.length < MIN_SECRET_LENGTH ? text : text.split(secret).join(`[$${name}]`)),
      item,
    )
  }
  return redact(value) as Value
}
