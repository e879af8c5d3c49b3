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

const triggerFields = {
  /** With no roles, all other agents are told. */
  announce: switchable({ priority: priority.default("high"), roles: names.optional() }),
  thank: switchable({}),
  verify: switchable({ intent: listOf(intent).default(["deploy"]), roles: names.default(["tester"]) }),
  /** Members with these roles are alerted as well as those that the block affects. */
  alert: switchable({ roles: names.default([]) }),
}

export const triggers = lenient(
  fields(triggerFields),
  (value) => {
    const given = coerceFlag(value)
    return typeof given === "boolean"
      ? Object.fromEntries(Object.keys(triggerFields).map((name) => [name, given]))
      : value
  },
  alsoAccepts(flag),
).prefault({})
