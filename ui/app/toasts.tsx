import { useEffect, useState } from "react"
import { SECOND } from "../../src/core/duration.js"
import type { Entry } from "../api/types.js"
import { Avatar } from "../components/avatar.js"
import { IconButton } from "../components/button.js"
import { MessageBody } from "../features/messages/message-body.js"
import { useTabVisible } from "../hooks/use-tab-visible.js"
import { Link, threadPath } from "../lib/router.js"
import { createStore, useStore } from "../lib/store.js"

const MAX_TOASTS = 3
const TOAST_DURATION = 10 * SECOND

const toastStore = createStore<Entry[]>([])

export function showToast(entry: Entry): void {
  const all = [...toastStore.get(), entry]
  // When there are too many, the oldest status line goes first, or else the oldest toast.
  const oldestStatusLine = all.findIndex(({ kind }) => kind !== "say")
  if (all.length > MAX_TOASTS) all.splice(Math.max(0, oldestStatusLine), 1)
  toastStore.set(all)
}

function dismiss(id: string): void {
  toastStore.set(toastStore.get().filter((entry) => entry.id !== id))
}

export function Toasts() {
  return (
    <section className="toasts stack" aria-label="Toasts" aria-live="polite">
      {useStore(toastStore).map((entry) => (
        <Toast key={entry.id} entry={entry} />
      ))}
    </section>
  )
}

/** A `say` stays until it is dismissed. A status line expires, unless the tab is hidden or the toast is in use. */
function Toast({ entry }: { entry: Entry }) {
  const [isInUse, setIsInUse] = useState(false)
  const willExpire = useTabVisible() && !isInUse && entry.kind !== "say"
  useEffect(() => {
    if (!willExpire) return
    const timer = setTimeout(() => dismiss(entry.id), TOAST_DURATION)
    return () => clearTimeout(timer)
  }, [willExpire, entry.id])

  return (
    <article
      className="toast card"
      aria-label={entry.from}
      onPointerEnter={() => setIsInUse(true)}
      onPointerLeave={() => setIsInUse(false)}
      onFocus={() => setIsInUse(true)}
      onBlur={() => setIsInUse(false)}
    >
      <header className="row">
        <Avatar name={entry.from} size="small" />
        <Link to={threadPath(entry.id)} className="name grow">
          {entry.from}
        </Link>
        <IconButton icon="close" label="Dismiss" data-hotkey="Escape" onClick={() => dismiss(entry.id)} />
      </header>
      <MessageBody entry={entry} />
    </article>
  )
}
