import "./styles/base.css"
import "./styles/controls.css"
import "./styles/layout.css"
import "./styles/indicators.css"
import { QueryClientProvider } from "@tanstack/react-query"
import { createRoot } from "react-dom/client"
import { startLiveUpdates } from "./api/live-updates.js"
import { queryClient } from "./api/queries.js"
import { alertArrival, toastArrival } from "./app/alerts.js"
import { App } from "./app/app.js"
import { registerHotkeys } from "./app/hotkeys.js"
import { registerTapGuard } from "./lib/tap-guard.js"

void startLiveUpdates(toastArrival, alertArrival)
registerHotkeys()
registerTapGuard()

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
)
