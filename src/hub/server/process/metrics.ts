import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client"
import type { Meter } from "../dispatch/team-runtime.js"
import type { Teams } from "../teams/open-team.js"

// No label names a team or a member, so whoever can reach the port learns only how busy the hub is.

const LATENCY_BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10]

/** Starts counting through `meter`, and returns a function that reports in Prometheus's text format. */
export function startMetering(meter: Meter, teams: Teams): () => Promise<Response> {
  const registry = new Registry()
  const about = (name: string, help: string) => ({ name: `earshot_${name}`, help, registers: [registry] })
  const gauge = (name: string, help: string, read: () => Promise<number> | number) =>
    new Gauge({
      ...about(name, help),
      async collect() {
        this.set(await read())
      },
    })

  const calls = new Counter({
    ...about("calls_total", "Calls that have ended. The outcome is ok, or the failure's code."),
    labelNames: ["operation", "outcome"],
  })
  const seconds = new Histogram({
    ...about("call_seconds", "How long calls took, without those that asked to wait."),
    labelNames: ["operation"],
    buckets: LATENCY_BUCKETS,
  })
  const events = new Counter({ ...about("events_total", "Events that this hub has committed."), labelNames: ["type"] })
  const commits = new Counter(about("commits_total", "Transactions that this hub has flushed."))
  gauge("teams", "Teams that this hub has open.", () => teams.open.length)
  gauge("calls_open", "Calls under way, most of them blocked.", () =>
    teams.open.reduce((sum, { dispatcher }) => sum + dispatcher.openCalls, 0),
  )
  gauge("ready", "1 if /readyz says so.", () =>
    teams.checkReady().then(
      () => 1,
      () => 0,
    ),
  )
  collectDefaultMetrics({ register: registry })

  meter.onCall = (operation, outcome, took) => {
    calls.inc({ operation, outcome })
    if (took !== null) seconds.observe({ operation }, took / 1000)
  }
  meter.onCommit = (commit) => {
    commits.inc()
    for (const { type } of commit.events) events.inc({ type })
  }
  return async () => new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } })
}
