import { type ReactNode, useState } from "react"
import type { EarshotError } from "../../src/core/errors.js"
import { signOut } from "../api/client.js"
import { useOverview } from "../api/overview.js"
import { Button } from "../components/button.js"
import { Dialog } from "../components/dialog.js"
import { ErrorAlert } from "../components/feedback.js"
import { Select } from "../components/select.js"
import { preferencesStore, THEMES, updatePreferences } from "../lib/preferences.js"
import { useStore } from "../lib/store.js"
import { speak } from "./alerts.js"

export function SettingsDialog({ onClose }: { onClose(): void }) {
  const { theme, speech, notifications, keys } = useStore(preferencesStore)
  const [isRefused, setIsRefused] = useState(false)
  const [error, setError] = useState<EarshotError | null>(null)
  const canNotify = isSecureContext && "Notification" in window

  function toggleSpeech(isOn: boolean): void {
    updatePreferences({ speech: isOn })
    // A browser allows speech only after it has spoken once in response to a click.
    if (isOn) speak("Speech is on.")
    else speechSynthesis.cancel()
  }

  async function toggleNotifications(isOn: boolean): Promise<void> {
    const isAllowed = isOn && (await Notification.requestPermission()) === "granted"
    setIsRefused(isOn && !isAllowed)
    updatePreferences({ notifications: isAllowed })
  }

  return (
    <Dialog title="Settings" onClose={onClose}>
      <label className="setting row" htmlFor="theme">
        <span>Theme</span>
        <Select id="theme" options={THEMES} value={theme} onChange={(theme) => updatePreferences({ theme })} />
      </label>
      <Switch title="Speech" checked={speech} onChange={"speechSynthesis" in window ? toggleSpeech : null}>
        Read out what agents say to you, and their status lines.
      </Switch>
      <Switch title="Notifications" checked={notifications} onChange={canNotify ? toggleNotifications : null}>
        {!canNotify && "This browser allows them only over https, or on the hub's own machine."}
        {canNotify && isRefused && "The browser has refused them. Allow them in its settings for this site."}
        {canNotify && !isRefused && "When something needs you, and this page isn't in front."}
      </Switch>
      <Switch title="Single-key shortcuts" checked={keys} onChange={(isOn) => updatePreferences({ keys: isOn })}>
        Press ? to see them.
      </Switch>
      <div className="setting row">
        <span>
          Signed in as <strong>{useOverview().me}</strong>
        </span>
        <Button onClick={() => signOut().catch(setError)}>Sign out</Button>
      </div>
      <ErrorAlert error={error} />
    </Dialog>
  )
}

interface SwitchProps {
  title: string
  checked: boolean
  /** Null if the browser lacks the feature, which disables the switch. */
  onChange: ((isOn: boolean) => void) | null
  children: ReactNode
}

function Switch({ title, checked, onChange, children }: SwitchProps) {
  return (
    <label className="setting row">
      <span>
        {title}
        <small>{children}</small>
      </span>
      <input
        type="checkbox"
        className="switch"
        checked={checked}
        disabled={!onChange}
        onChange={({ target }) => onChange?.(target.checked)}
      />
    </label>
  )
}
