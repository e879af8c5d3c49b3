import type { Random } from "../random.js"
import { rest } from "../waiting.js"
import { ERASURES } from "./erasures.js"
import { PROJECTS, Project } from "./projects.js"
import { type Crew, Refused } from "./scenario-clients.js"

type Scenario = (project: Project) => Promise<void>

/** Messages from the start of one scenario to that of the next. A slow machine so plays no more than a fast one. */
const PROJECT_EVERY = 40
const ERASURE_EVERY = 100
const PROJECTS_AT_ONCE = 4

/** Plays projects and erasures beside the teams' mail until `stop`, and then those that no team has played yet. */
export async function playScenarios(crews: Crew[], random: Random, stop: AbortSignal): Promise<void> {
  const messages = () => crews.reduce((sum, { team }) => sum + team.accepted, 0)
  const keepPlaying = (scenarios: Record<string, Scenario>, players: Crew[], gap: () => number) => {
    const unplayed = new Set(Object.keys(scenarios))
    const deal = random.deck(Object.fromEntries([...unplayed].map((name) => [name, 1])))
    let due = 0
    const playAs = async (crew: Crew) => {
      while (!stop.aborted || unplayed.size > 0) {
        if (messages() < due && !stop.aborted) await rest(20, stop)
        else {
          const name = deal()
          unplayed.delete(name)
          due = messages() + gap()
          await play(scenarios[name], new Project(crew))
        }
      }
    }
    return players.map(playAs)
  }
  const projectPlayers = Array.from({ length: PROJECTS_AT_ONCE }, (_, index) => crews[index % crews.length])
  await Promise.all([
    ...keepPlaying(PROJECTS, projectPlayers, () => PROJECT_EVERY),
    // One at a time in a team, since they share its leaver. Each rewrites SQLite's file, so they thin out as that grows.
    ...keepPlaying(ERASURES, crews, () => ERASURE_EVERY + messages() / 10),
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
