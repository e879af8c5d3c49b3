import { asFlag, choice, fields, flag, listOf, names, or, switchable, tolerant } from "../fields.js"
import { priority } from "../message.js"
import { intent } from "../task.js"

export const discipline = tolerant(
  choice("a level of discipline", ["on", "strict", "off"]),
  (value) => {
    const given = asFlag(value)
    return typeof given === "boolean" ? (given ? "on" : "off") : value
  },
  or(flag),
).default("on")

const eachTrigger = {
  /** With no roles, all other agents. */
  announce: switchable({ priority: priority.default("high"), roles: names.optional() }),
  thank: switchable({}),
  verify: switchable({ intent: listOf(intent).default(["deploy"]), roles: names.default(["tester"]) }),
  /** The roles are alerted besides those that the block affects. */
  alert: switchable({ roles: names.default([]) }),
}

export const triggers = tolerant(
  fields(eachTrigger),
  (value) => {
    const given = asFlag(value)
    return typeof given === "boolean"
      ? Object.fromEntries(Object.keys(eachTrigger).map((name) => [name, given]))
      : value
  },
  or(flag),
).prefault({})
