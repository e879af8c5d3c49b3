import { type ReactNode, useEffect, useState } from "react"
import { SECOND } from "../../src/core/duration.js"
import type { Entry } from "../api/types.js"
import { Avatar } from "../components/avatar.js"
import { IconButton } from "../components/icon.js"
import { isSaid } from "../features/messages/kinds.js"
import { Body } from "../features/messages/message-body.js"
import { useIsVisible } from "../hooks/use-tab-visible.js"
import { Link, threadPath } from "../lib/router.js"
import { createStore, useStore } from "../lib/store.js"

const MOST = 3
const STAYS = 10 * SECOND

const toasts = createStore<Entry[]>([])

export function showToast(entry: Entry): void {
  const all = [...toasts.get(), entry]
  // A status line gives way first.
  if (all.length > MOST)
    all.splice(
      Math.max(
        0,
        all.findIndex((one) => !isSaid(one)),
      ),
      1,
    )
  toasts.set(all)
}

function dismiss(id: string): void {
  toasts.set(toasts.get().filter((entry) => entry.id !== id))
}

export function Toasts(): ReactNode {
  return (
    <section className="toasts" aria-label="Toasts" aria-live="polite">
      {useStore(toasts).map((entry) => (
        <Toast key={entry.id} entry={entry} />
      ))}
    </section>
  )
}

/** What an agent chose to say stays until it is dismissed. A status line goes once there was time to read it. */
function Toast({ entry }: { entry: Entry }): ReactNode {
  const [isInUse, setIsInUse] = useState(false)
  const isFading = useIsVisible() && !isInUse && !isSaid(entry)
  useEffect(() => {
    if (!isFading) return
    const timer = setTimeout(() => dismiss(entry.id), STAYS)
    return () => clearTimeout(timer)
  }, [isFading, entry.id])

  return (
    <article
      className="toast"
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
        <IconButton icon="close" label="Dismiss" data-key="Escape" onClick={() => dismiss(entry.id)} />
      </header>
      <Body entry={entry} />
    </article>
  )
}
