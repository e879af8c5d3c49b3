import type { Dialect } from "../database.js"
import { clients } from "./011/clients.js"
import { input } from "./011/input.js"
import { leaks } from "./011/leaks.js"
import { places } from "./011/places.js"
import { tasks } from "./011/tasks.js"
import { waiting } from "./011/waiting.js"

export function repairs(dialect: Dialect): string {
  return [tasks, leaks, clients, places, waiting, input].map((part) => part(dialect)).join("\n")
}
