import type { ReactNode } from "react"
import type { EarshotError } from "../../src/core/errors.js"
import { isOutage } from "../api/client.js"
import { Icon, type IconName } from "./icon.js"

export function Empty({ icon, title, children }: { icon?: IconName; title: string; children: ReactNode }): ReactNode {
  return (
    <div className="empty">
      {icon && <Icon name={icon} />}
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  )
}

export function Problem({ error }: { error: EarshotError | null }): ReactNode {
  return (
    error && (
      <p className="problem" role="alert">
        {error.message.replace(
          /^(the|there|that|this|an?|nobody|only) /,
          (word) => word.charAt(0).toUpperCase() + word.slice(1),
        )}{" "}
        {error.hint}
      </p>
    )
  )
}

/** In place of what hasn't been fetched. The banner speaks for an outage. */
export function Missing({ error }: { error: EarshotError | null }): ReactNode {
  if (!error) return <div aria-busy="true" />
  return isOutage(error) ? (
    <Empty title="Not loaded">This appears when the hub is back.</Empty>
  ) : (
    <Problem error={error} />
  )
}
