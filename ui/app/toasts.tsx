import { useEffect, useState } from "react"
import { SECOND } from "../../src/core/duration.js"
import { useHubQuery } from "../api/queries.js"
import type { Entry } from "../api/types.js"
import { Avatar } from "../components/avatar.js"
import { IconButton } from "../components/button.js"
import { MessageBody } from "../features/messages/message-body.js"
import { useTabVisible } from "../hooks/use-tab-visible.js"
import { Link, messagePath } from "../lib/router.js"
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
  const entries = useStore(toastStore)
  return (
    <section className="toasts stack" aria-label="Toasts" aria-live="polite">
      {entries.map((entry, index) => (
        <Toast key={entry.id} entry={entry} older={index} />
      ))}
    </section>
  )
}

/** A `say` stays until it is dismissed or withdrawn. A status line expires, unless the tab is hidden or the toast is in use. */
function Toast({ entry, older }: { entry: Entry; older: number }) {
  const { withdrawn, erased } = useHubQuery("show", { id: entry.id }).data ?? {}
  useEffect(() => {
    if (withdrawn || erased) dismiss(entry.id)
  }, [withdrawn, erased, entry.id])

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
      data-overlay
      onPointerEnter={() => setIsInUse(true)}
      onPointerLeave={() => setIsInUse(false)}
      onFocus={() => setIsInUse(true)}
      onBlur={() => setIsInUse(false)}
    >
      <header className="row">
        <Avatar name={entry.from} size="small" />
        <Link to={messagePath(entry.id)} className="name grow">
          {entry.from}
        </Link>
        {older > 0 && <span className="meta mobile-only">{older} more</span>}
        <IconButton icon="close" label="Dismiss" data-hotkey="Escape" onClick={() => dismiss(entry.id)} />
      </header>
      <MessageBody entry={entry} />
    </article>
  )
}
