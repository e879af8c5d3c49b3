import { systemClock as clock } from "../../../core/clock.js"
import type { Teams } from "../teams/open-team.js"

/**
 * Calls `onIdle` once the hub has had no request, blocked call, running timer or agent at work for `timing.shutdown`.
 * A hub that is open to phones is never idle, since a phone couldn't start it again.
 */
export function watchForIdleness(teams: Teams, lastUse: () => number, onIdle: () => void) {
  if (!teams.own) return null
  const { runtime } = teams.own
  const isBusy = () =>
    Boolean(runtime.parts.phone?.current) ||
    runtime.scheduler.hasWorkAhead ||
    runtime.monitor.isWatching ||
    teams.open.some(({ dispatcher }) => dispatcher.openCalls > 0)
  let cancel = () => {}
  const checkAt = (time: number) => {
    cancel()
    cancel = clock.at(time, check)
  }
  const check = () => {
    // The last use is in the future only if the clock was set back, and no request has come since.
    const idleSince = isBusy() ? clock.now() : lastUse() > clock.now() ? 0 : lastUse()
    const deadline = idleSince + runtime.settings.timing.shutdown
    if (deadline <= clock.now()) onIdle()
    else checkAt(deadline)
  }
  runtime.onNewSettings = () => checkAt(clock.now() + runtime.settings.timing.shutdown)
  runtime.onNewSettings()
  return { stop: () => cancel() }
}
