import { QueryClient, type UseQueryResult, useQuery } from "@tanstack/react-query"
import { useRef, useState } from "react"
import type { Input, Output, PageOperationName } from "../../src/contract/operations.js"
import type { EarshotError } from "../../src/core/errors.js"
import { uniqueKey } from "../../src/core/ids.js"
import { call } from "./client.js"

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: EarshotError
  }
}

// live.ts says when to fetch again. A hub on loopback is there even when the browser thinks that it is offline.
export const cache = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always", refetchOnWindowFocus: false } },
})

/** Fetches all that is on screen anew. */
export async function refresh(): Promise<void> {
  // A fetch that is under way may have been answered before the change.
  const underWay = cache.getQueryCache().findAll({ fetchStatus: "fetching" })
  await Promise.allSettled(underWay.map(({ promise }) => promise))
  await cache.invalidateQueries({ predicate: ({ meta }) => !meta?.isFixed }, { cancelRefetch: false })
}

export function useHub<Name extends PageOperationName>(
  name: Name,
  input: Input<Name>,
  options: { enabled?: boolean; refetchInterval?: number; meta?: { isFixed: true } } = {},
): UseQueryResult<Output<Name>> {
  return useQuery({ queryKey: [name, input], queryFn: () => call(name, input), ...options })
}

export interface Action {
  /** Resolves with null if it failed, and `error` then says why. */
  run<Name extends PageOperationName>(name: Name, input: Input<Name>): Promise<Output<Name> | null>
  isBusy: boolean
  error: EarshotError | null
}

/** Changes something. Trying the same again after a failure uses the same key, so it happens once. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ isBusy: false, error: null })
  const keys = useRef(new Map<string, string>())
  const isRunning = useRef(false)
  return {
    ...state,
    async run(name, input) {
      if (isRunning.current) return null
      isRunning.current = true
      const asked = JSON.stringify([name, input])
      const key = keys.current.get(asked) ?? uniqueKey()
      keys.current.set(asked, key)
      setState({ isBusy: true, error: null })
      try {
        const result = await call(name, { ...input, key })
        keys.current.delete(asked)
        void refresh()
        setState({ isBusy: false, error: null })
        return result
      } catch (error) {
        setState({ isBusy: false, error: error as EarshotError })
        return null
      } finally {
        isRunning.current = false
      }
    },
  }
}
