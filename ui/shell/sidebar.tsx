import { type ReactNode, useState } from "react"
import { connection } from "../hub/call.js"
import { useOverview } from "../hub/overview.js"
import { useHub } from "../hub/queries.js"
import { Count } from "../parts/badge.js"
import { Icon, IconButton } from "../parts/icon.js"
import { useStore } from "../parts/store.js"
import { Link } from "./address.js"
import { Settings } from "./settings.js"
import { Shortcuts } from "./shortcuts.js"
import { VIEWS } from "./views.js"

export function Sidebar({ current }: { current: string }): ReactNode {
  const { team, pendingCount } = useOverview()
  const unread = useHub("conversations", {}).data?.partners.reduce((sum, partner) => sum + partner.unread, 0) ?? 0
  const isOffline = useStore(connection) === "offline"
  const [dialog, setDialog] = useState<"settings" | "shortcuts" | null>(null)
  return (
    <header className="sidebar">
      <div className="brand">
        <img src="/page/files/icon.svg" alt="earshot" width={22} height={22} />
        <span className="clip">{team}</span>
      </div>
      <nav aria-label="Views">
        {VIEWS.map(({ part, title, icon }) => (
          <Link key={part} to={`/${part}`} className="place" aria-current={part === current ? "page" : undefined}>
            <Icon name={icon} />
            <span className="grow">{title}</span>
            {part === "" && <Count of={pendingCount} isLoud />}
            {part === "conversations" && <Count of={unread} />}
          </Link>
        ))}
      </nav>
      <div className="sidebar-foot">
        <span className="state grow" data-state={isOffline ? "waiting" : "working"}>
          {isOffline ? "Offline" : "Live"}
        </span>
        <IconButton icon="keyboard" label="Keyboard shortcuts" data-key="?" onClick={() => setDialog("shortcuts")} />
        <IconButton icon="sliders" label="Settings" data-key="," onClick={() => setDialog("settings")} />
      </div>
      {dialog === "settings" && <Settings onClose={() => setDialog(null)} />}
      {dialog === "shortcuts" && <Shortcuts onClose={() => setDialog(null)} />}
    </header>
  )
}
