import { QueryClient, type UseQueryOptions, type UseQueryResult, useQuery } from "@tanstack/react-query"
import { useEffect, useRef, useState } from "react"
import type { Input, Output, PageOperationName } from "../../src/contract/operations.js"
import type { EarshotError } from "../../src/core/errors.js"
import { uniqueKey } from "../../src/core/ids.js"
import type { Attempt } from "../lib/drafts.js"
import { createStore } from "../lib/store.js"
import { call, isOutage } from "./client.js"

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: EarshotError
    queryMeta: { isLive: boolean }
  }
}

// live-updates.ts decides when to refetch. A hub on loopback is reachable even when the browser reports being offline.
export const queryClient = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always", refetchOnWindowFocus: false } },
})

/** Refetches every live query that is on screen. */
export async function refetchAll(): Promise<void> {
  // A fetch in flight may have been answered before the change, so it must finish first.
  const inFlight = queryClient.getQueryCache().findAll({ fetchStatus: "fetching" })
  await Promise.allSettled(inFlight.map(({ promise }) => promise))
  await queryClient.invalidateQueries({ predicate: ({ meta }) => meta?.isLive !== false }, { cancelRefetch: false })
}

/** Reads an operation's result, and refetches it after every event unless `meta.isLive` is false. */
export function useHubQuery<Name extends PageOperationName>(
  name: Name,
  input: Input<Name>,
  options?: Omit<UseQueryOptions<Output<Name>>, "queryKey" | "queryFn">,
): UseQueryResult<Output<Name>> {
  return useQuery({ queryKey: [name, input], queryFn: () => call(name, input), ...options })
}

/** The latest change that failed after the user had left the place that would have said so. */
export const unseenFailureStore = createStore<EarshotError | null>(null)

/** Where a call's key waits until the hub has answered. */
export interface AttemptKeeper {
  attempt(): Attempt | undefined
  keepAttempt(attempt: Attempt | undefined): void
}

export interface HubMutation {
  /**
   * Resolves with null if the call fails, which sets `error`, or if an earlier call is still pending. With a draft as
   * `keeper`, a retry is safe even after a reload.
   */
  mutate<Name extends PageOperationName>(
    name: Name,
    input: Input<Name>,
    keeper?: AttemptKeeper,
  ): Promise<Output<Name> | null>
  isPending: boolean
  error: EarshotError | null
}

function keeperInMemory(): AttemptKeeper {
  let kept: Attempt | undefined
  return {
    attempt: () => kept,
    keepAttempt(attempt) {
      kept = attempt
    },
  }
}

/** Calls operations that change state. A retry of a failed call reuses its idempotency key, so it takes effect once. */
export function useHubMutation(): HubMutation {
  const [state, setState] = useState<Omit<HubMutation, "mutate">>({ isPending: false, error: null })
  const [ownKeeper] = useState(keeperInMemory)
  const isRunning = useRef(false)
  const isMounted = useRef(true)
  useEffect(() => {
    return () => {
      isMounted.current = false
    }
  }, [])
  return {
    ...state,
    async mutate(name, input, keeper = ownKeeper) {
      if (isRunning.current) return null
      isRunning.current = true
      const [request, earlier] = [JSON.stringify([name, input]), keeper.attempt()]
      const key = earlier?.request === request ? earlier.key : uniqueKey()
      keeper.keepAttempt({ request, key })
      setState({ isPending: true, error: null })
      try {
        const result = await call(name, { ...input, key })
        keeper.keepAttempt(undefined)
        void refetchAll()
        setState({ isPending: false, error: null })
        return result
      } catch (error) {
        // A refusal is an answer too.
        if (!isOutage(error as EarshotError)) keeper.keepAttempt(undefined)
        if (!isMounted.current) unseenFailureStore.set(error as EarshotError)
        setState({ isPending: false, error: error as EarshotError })
        return null
      } finally {
        isRunning.current = false
      }
    },
  }
}
