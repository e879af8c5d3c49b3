import type { Random } from "../random.js"
import { sleep } from "../waiting.js"
import { ERASURES } from "./erasures.js"
import { PROJECTS, Project } from "./projects.js"
import { Refused, type ScenarioClients } from "./scenario-clients.js"

type Scenario = (project: Project) => Promise<void>

/** Scenarios are paced by messages rather than by time, so a slow machine runs no more of them than a fast one. */
const PROJECT_EVERY = 40
const ERASURE_EVERY = 100
const PROJECTS_AT_ONCE = 4

/** Runs projects and erasures alongside the mail until `stop`, and then any scenario that has not run yet. */
export async function playScenarios(allClients: ScenarioClients[], random: Random, stop: AbortSignal): Promise<void> {
  const messages = () => allClients.reduce((sum, { team }) => sum + team.accepted, 0)
  const keepPlaying = (scenarios: Record<string, Scenario>, players: ScenarioClients[], gap: () => number) => {
    const unplayed = new Set(Object.keys(scenarios))
    const deal = random.deck(Object.fromEntries([...unplayed].map((name) => [name, 1])))
    let due = 0
    const playAs = async (clients: ScenarioClients) => {
      while (!stop.aborted || unplayed.size > 0) {
        if (messages() < due && !stop.aborted) await sleep(20, stop)
        else {
          const name = deal()
          unplayed.delete(name)
          due = messages() + gap()
          await play(scenarios[name], new Project(clients))
        }
      }
    }
    return players.map(playAs)
  }
  const projectPlayers = Array.from({ length: PROJECTS_AT_ONCE }, (_, index) => allClients[index % allClients.length])
  await Promise.all([
    ...keepPlaying(PROJECTS, projectPlayers, () => PROJECT_EVERY),
    // One at a time per team, since they share the leaver. Each rewrites SQLite's file, so they get rarer as it grows.
    ...keepPlaying(ERASURES, allClients, () => ERASURE_EVERY + messages() / 10),
  ])
}

async function play(scenario: Scenario, project: Project): Promise<void> {
  try {
    await scenario(project)
    await project.finishAll()
  } catch (cause) {
    if (!(cause instanceof Refused)) throw cause
  }
}
