import { alsoAccepts, choice, coerceFlag, fields, flag, lenient, listOf, names, switchable } from "../fields.js"
import { priority } from "../message.js"
import { intent } from "../task.js"

export const discipline = lenient(
  choice("a level of discipline", ["on", "strict", "off"]),
  (value) => {
    const given = coerceFlag(value)
    return typeof given === "boolean" ? (given ? "on" : "off") : value
  },
  alsoAccepts(flag),
).default("on")

const eachTrigger = {
  /** With no roles, all other agents. */
  announce: switchable({ priority: priority.default("high"), roles: names.optional() }),
  thank: switchable({}),
  verify: switchable({ intent: listOf(intent).default(["deploy"]), roles: names.default(["tester"]) }),
  /** The roles are alerted besides those that the block affects. */
  alert: switchable({ roles: names.default([]) }),
}

export const triggers = lenient(
  fields(eachTrigger),
  (value) => {
    const given = coerceFlag(value)
    return typeof given === "boolean"
      ? Object.fromEntries(Object.keys(eachTrigger).map((name) => [name, given]))
      : value
  },
  alsoAccepts(flag),
).prefault({})
