import type { ReactNode } from "react"
import type { EarshotError } from "../../src/core/errors.js"
import { isOutage } from "../api/client.js"
import { capitalize } from "../lib/format.js"
import { Link } from "../lib/router.js"
import { Icon, type IconName } from "./icon.js"

export function EmptyState({ icon, title, children }: { icon?: IconName; title: string; children: ReactNode }) {
  return (
    <div className="empty-state">
      {icon && <Icon name={icon} />}
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  )
}

export function NotFound() {
  return (
    <EmptyState icon="search" title="Not found">
      There is nothing at this address. <Link to="/">See what needs you</Link>.
    </EmptyState>
  )
}

export function ErrorAlert({ error }: { error: EarshotError | null }) {
  if (!error) return null
  // A message may begin with a member's name, whose case must not change.
  const message = error.message.replace(/^(the|there|that|this|an?|nobody|only) /, capitalize)
  return (
    <p className="error-alert" role="alert">
      {message} {error.hint}
    </p>
  )
}

/** Stands in for data that is loading or failed to load. An outage gets no alert, since the banner reports it. */
export function QueryFallback({ error }: { error: EarshotError | null }) {
  if (!error) return <div aria-busy="true" />
  if (isOutage(error)) return <EmptyState title="Not loaded">This appears when the hub is back.</EmptyState>
  return <ErrorAlert error={error} />
}
