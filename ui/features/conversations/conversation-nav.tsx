import type { ReactNode } from "react"
import { useHub } from "../../api/queries.js"
import { Avatar } from "../../components/avatar.js"
import { Count } from "../../components/badge.js"
import { Icon } from "../../components/icon.js"
import { directPath, Link, PlaceLink, useAddress } from "../../lib/router.js"
import { Rooms } from "./rooms.js"

export function Places(): ReactNode {
  const [, kind = "all", current] = useAddress().parts
  const { partners = [] } = useHub("conversations", {}).data ?? {}
  const byRecency = partners.toSorted((a, b) => (b.lastAt ?? "").localeCompare(a.lastAt ?? ""))
  return (
    <nav className="places" aria-label="Conversations">
      <header className="view-header phone-only">
        <h1>Conversations</h1>
      </header>
      <PlaceLink to="/conversations/search" className="place">
        <Icon name="search" />
        <span className="grow">Search</span>
        <span className="key" aria-hidden="true">
          /
        </span>
      </PlaceLink>
      <Link to="/conversations/all" className="place" aria-current={kind === "all" ? "page" : undefined}>
        <Icon name="talk" />
        Everything
      </Link>
      <PlaceLink to="/conversations/reports" className="place">
        <Icon name="file" />
        Reports
      </PlaceLink>
      <PlaceLink to="/conversations/digest" className="place">
        <Icon name="route" />
        Digest
      </PlaceLink>
      <Rooms />
      {partners.length > 0 && <h2 className="label">Direct</h2>}
      {byRecency.map(({ name, unread }) => (
        <Link
          key={name}
          to={directPath(name)}
          className="place"
          aria-current={(kind === "with" || kind === "of") && name === current ? "page" : undefined}
        >
          <Avatar name={name} size="small" />
          <span className="grow clip">{name}</span>
          <Count of={unread} />
        </Link>
      ))}
    </nav>
  )
}
