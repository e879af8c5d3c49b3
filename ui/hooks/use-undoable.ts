import { useEffect, useRef, useState } from "react"
import { SECOND } from "../../src/core/duration.js"

/** An agent acts on an answer at once, so the only way to take one back is not to have sent it yet. */
export const UNDO_TIME = 4 * SECOND

export interface Undoable<Action> {
  /** What will be run, unless it is undone. */
  waiting: Action | null
  start(action: Action): void
  undo(): void
}

/**
 * Runs an action after `UNDO_TIME`, or as soon as the user leaves, since a locked phone runs no timers. It is undone
 * when `isMoot` turns true, as when the question is withdrawn.
 */
export function useUndoable<Action>(run: (action: Action) => unknown, isMoot: boolean): Undoable<Action> {
  const [waiting, setWaiting] = useState<Action | null>(null)
  const pending = useRef<{ timer: number; flush(): void } | null>(null)

  function undo(): void {
    clearTimeout(pending.current?.timer)
    pending.current = null
    setWaiting(null)
  }

  // biome-ignore lint/correctness/useExhaustiveDependencies: `undo` does the same in every render
  useEffect(() => (isMoot ? undo() : undefined), [isMoot])

  useEffect(() => {
    const flush = () => pending.current?.flush()
    document.addEventListener("visibilitychange", flush)
    addEventListener("pagehide", flush)
    return () => {
      document.removeEventListener("visibilitychange", flush)
      removeEventListener("pagehide", flush)
      flush()
    }
  }, [])

  return {
    waiting,
    undo,
    start(action) {
      if (pending.current) return
      const flush = () => {
        undo()
        run(action)
      }
      pending.current = { timer: window.setTimeout(flush, UNDO_TIME), flush }
      setWaiting(action)
    },
  }
}
