import "./base.css"
import "./parts/controls.css"
import "./parts/layout.css"
import "./parts/marks.css"
import { QueryClientProvider } from "@tanstack/react-query"
import { createRoot } from "react-dom/client"
import { followHub } from "./hub/live.js"
import { cache } from "./hub/queries.js"
import { showArrival, soundArrival } from "./shell/announce.js"
import { App } from "./shell/app.js"
import { listenForKeys } from "./shell/keys.js"

void followHub(showArrival, soundArrival)
listenForKeys()

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={cache}>
    <App />
  </QueryClientProvider>,
)
