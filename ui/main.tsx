import "./styles/base.css"
import "./styles/controls.css"
import "./styles/layout.css"
import "./styles/indicators.css"
import { QueryClientProvider } from "@tanstack/react-query"
import { createRoot } from "react-dom/client"
import { followHub } from "./api/live-updates.js"
import { cache } from "./api/queries.js"
import { showArrival, soundArrival } from "./app/alerts.js"
import { App } from "./app/app.js"
import { listenForKeys } from "./app/hotkeys.js"

void followHub(showArrival, soundArrival)
listenForKeys()

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={cache}>
    <App />
  </QueryClientProvider>,
)
