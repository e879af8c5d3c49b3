import type { Clock } from "../../../core/clock.js"

interface Watched {
  /** When the last request came. */
  lastUse(): number
  /** A call is blocked, or a timer runs. */
  isNeeded(): boolean
  longestIdle(): number
}

/** Calls `onIdle` after a long spell with no use and nothing due. `restart` is for when the settings have changed. */
export function watchForIdleness(
  clock: Clock,
  watched: Watched,
  onIdle: () => void,
): { restart(): void; stop(): void } {
  const look = () => {
    // The last use is ahead only if the clock was set back, and no call has come since.
    const lastUse = watched.lastUse() > clock.now() ? 0 : watched.lastUse()
    const idleUntil = (watched.isNeeded() ? clock.now() : lastUse) + watched.longestIdle()
    if (idleUntil <= clock.now()) onIdle()
    else cancel = clock.at(idleUntil, look)
  }
  const start = () => clock.at(clock.now() + watched.longestIdle(), look)
  let cancel = start()
  return {
    restart() {
      cancel()
      cancel = start()
    },
    stop: () => cancel(),
  }
}
