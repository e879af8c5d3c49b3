import { type ReactNode, useState } from "react"
import { connection } from "../api/client.js"
import { useOverview } from "../api/overview.js"
import { useHub } from "../api/queries.js"
import { Count } from "../components/badge.js"
import { Icon, IconButton } from "../components/icon.js"
import { Link } from "../lib/router.js"
import { useStore } from "../lib/store.js"
import { Settings } from "./settings-dialog.js"
import { Shortcuts } from "./shortcuts-dialog.js"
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
