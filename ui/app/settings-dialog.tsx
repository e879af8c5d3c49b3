import { type ReactNode, useState } from "react"
import type { EarshotError } from "../../src/core/errors.js"
import { signOut } from "../api/client.js"
import { useOverview } from "../api/overview.js"
import { Dialog } from "../components/dialog.js"
import { Problem } from "../components/feedback.js"
import { type Preferences, prefer, preferences } from "../lib/preferences.js"
import { useStore } from "../lib/store.js"
import { speak } from "./alerts.js"

export function Settings({ onClose }: { onClose(): void }): ReactNode {
  const { theme, speech, notifications, keys } = useStore(preferences)
  const [isRefused, setIsRefused] = useState(false)
  const [error, setError] = useState<EarshotError | null>(null)
  const canNotify = isSecureContext && "Notification" in window

  function switchSpeech(isOn: boolean): void {
    prefer({ speech: isOn })
    // A browser speaks later only if it has once spoken on a click.
    if (isOn) speak("Speech is on.")
    else speechSynthesis.cancel()
  }

  async function switchNotifications(isOn: boolean): Promise<void> {
    const isAllowed = isOn && (await Notification.requestPermission()) === "granted"
    setIsRefused(isOn && !isAllowed)
    prefer({ notifications: isAllowed })
  }

  return (
    <Dialog title="Settings" onClose={onClose}>
      <label className="setting">
        <span>Theme</span>
        <select value={theme} onChange={({ target }) => prefer({ theme: target.value as Preferences["theme"] })}>
          <option value="system">System</option>
          <option value="light">Light</option>
          <option value="dark">Dark</option>
        </select>
      </label>
      <Switch title="Speech" isOn={speech} onChange={"speechSynthesis" in window ? switchSpeech : null}>
        Read out what agents say to you, and their status lines.
      </Switch>
      <Switch title="Notifications" isOn={notifications} onChange={canNotify ? switchNotifications : null}>
        {!canNotify && "This browser allows them only over https, or on the hub's own machine."}
        {canNotify && isRefused && "The browser has refused them. Allow them in its settings for this site."}
        {canNotify && !isRefused && "When something needs you, and this page isn't in front."}
      </Switch>
      <Switch title="Single-key shortcuts" isOn={keys} onChange={(isOn) => prefer({ keys: isOn })}>
        Press ? to see them.
      </Switch>
      <div className="setting">
        <span>
          Signed in as <strong>{useOverview().me}</strong>
        </span>
        <button type="button" className="button" onClick={() => signOut().catch(setError)}>
          Sign out
        </button>
      </div>
      <Problem error={error} />
    </Dialog>
  )
}

interface SwitchProps {
  title: string
  isOn: boolean
  /** Null where the browser can't do it. */
  onChange: ((isOn: boolean) => void) | null
  children: ReactNode
}

function Switch({ title, isOn, onChange, children }: SwitchProps): ReactNode {
  return (
    <label className="setting">
      <span>
        {title}
        <small>{children}</small>
      </span>
      <input
        type="checkbox"
        className="switch"
        checked={isOn}
        disabled={!onChange}
        onChange={({ target }) => onChange?.(target.checked)}
      />
    </label>
  )
}
