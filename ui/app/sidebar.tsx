import { useState } from "react"
import { connectionStore } from "../api/client.js"
import { useOverview } from "../api/overview.js"
import { CountBadge } from "../components/badge.js"
import { IconButton } from "../components/button.js"
import { Icon } from "../components/icon.js"
import { NavLink } from "../lib/router.js"
import { useStore } from "../lib/store.js"
import { SettingsDialog } from "./settings-dialog.js"
import { ShortcutsDialog } from "./shortcuts-dialog.js"
import { VIEWS } from "./views.js"

export function Sidebar({ current }: { current: string | null }) {
  const { team, pendingCount, unread } = useOverview()
  const isOffline = useStore(connectionStore) === "offline"
  const [dialog, setDialog] = useState<"settings" | "shortcuts" | null>(null)
  return (
    <header className="sidebar">
      <div className="brand row">
        <img src="/page/files/icon.svg" alt="earshot" width={22} height={22} />
        <span className="truncate">{team}</span>
      </div>
      <nav aria-label="Views">
        {VIEWS.map(({ segment, title, icon }) => (
          <NavLink key={segment} to={`/${segment}`} isCurrent={segment === current}>
            <Icon name={icon} />
            <span className="grow">{title}</span>
            {segment === "" && <CountBadge count={pendingCount} isPrimary />}
            {segment === "conversations" && <CountBadge count={unread} />}
          </NavLink>
        ))}
      </nav>
      <div className="sidebar-footer row">
        <span
          className="state grow"
          data-state={isOffline ? "waiting" : "working"}
          data-tone={isOffline ? "amber" : "green"}
        >
          {isOffline ? "Offline" : "Live"}
        </span>
        <IconButton icon="keyboard" label="Keyboard shortcuts" data-hotkey="?" onClick={() => setDialog("shortcuts")} />
        <IconButton icon="sliders" label="Settings" data-hotkey="," onClick={() => setDialog("settings")} />
      </div>
      {dialog === "settings" && <SettingsDialog onClose={() => setDialog(null)} />}
      {dialog === "shortcuts" && <ShortcutsDialog onClose={() => setDialog(null)} />}
    </header>
  )
}
