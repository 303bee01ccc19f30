import * as Effect from "effect/Effect"
import { type Failure, messageOf } from "../../kernel/model/failure.ts"
import type { Oracle, Row } from "../../kernel/model/oracle.ts"
import type { OracleUnavailable } from "../../kernel/model/unverifiable.ts"
import type { OracleTargets } from "../../kernel/services/oracles.ts"
import type { Replayer } from "../../kernel/services/replayer.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import type { OneOracle, Source } from "../../kernel/settings/oracles.ts"
import { contract } from "./checks/contract.ts"
import { orderStore } from "./checks/order-store.ts"
import { LINE_TYPES, settlement } from "./checks/settlement.ts"
import { eventsOf, FEED_FIELDS, movementsOf } from "./feed.ts"
import { unreadable } from "./sources/records.ts"
import { nameOf, readSource } from "./sources/source.ts"
import { isOutcome, type Tally, tally } from "./tally.ts"

/** A report before masking. */
export interface Reconciled extends Tally {
  readonly source: string
  readonly unavailable?: string
}

/** The feeds read so far. Oracles that name the same feed check the same window of it. */
export type Feeds = Map<unknown, ReadonlyArray<Row>>

const oracleOf = ({ kind, oracle, sourceIsWider = false, types, rounding }: OneOracle): Oracle => {
  switch (kind) {
    case "order-store":
      return orderStore(sourceIsWider)
    case "settlement":
      return settlement(sourceIsWider, movementsOf(LINE_TYPES, types))
    case "contract":
      return contract(rounding, movementsOf(types))
    case "custom":
      return oracle!
  }
}

const keyOf = (feed: Source): unknown => (feed.read === undefined ? JSON.stringify(feed) : feed)

const run = (
  settings: OneOracle,
  oracle: Oracle,
  targets: OracleTargets,
  feeds: Feeds,
): Effect.Effect<Tally, OracleUnavailable | Failure, Workspace | Replayer> =>
  Effect.gen(function* () {
    const { feed, source, kind } = settings
    const { reads } = oracle
    if (typeof reads !== "string" && source === undefined)
      return yield* unreadable("it has no `source` to check the feed against")
    const listed = feeds.get(keyOf(feed)) ?? (yield* readSource(feed, FEED_FIELDS, targets))
    feeds.set(keyOf(feed), listed)
    const rows = typeof reads === "string" ? [] : yield* readSource(source!, reads, targets)
    // An export that failed leaves no rows, and says nothing about the rewrite.
    if (typeof reads !== "string" && rows.length === 0) return yield* unreadable(`${nameOf(source!)} has no rows`)

    const events = eventsOf(listed, movementsOf(settings.types))
    const outcomes = yield* Effect.tryPromise(async () => [...(await oracle.check([...events], rows))]).pipe(
      Effect.catchAll(({ error }) =>
        kind === "custom" ? unreadable(`its check threw: ${messageOf(error)}`) : Effect.die(error),
      ),
    )
    if (!outcomes.every(isOutcome)) {
      return yield* unreadable("its check gave something other than `{ status, eventId }`, with a `field` on each gap")
    }
    return tally(events, outcomes)
  })

export const reconcile = (
  settings: OneOracle,
  targets: OracleTargets,
  feeds: Feeds,
): Effect.Effect<Reconciled, Failure, Workspace | Replayer> => {
  const oracle = oracleOf(settings)
  const source =
    typeof oracle.reads === "string" ? oracle.reads : settings.source === undefined ? "none" : nameOf(settings.source)
  return run(settings, oracle, targets, feeds).pipe(
    Effect.timeoutFail({
      duration: settings.timeoutMs,
      onTimeout: () =>
        unreadable(`it took more than ${settings.timeoutMs} ms. Narrow its window, or raise \`timeoutMs\``),
    }),
    Effect.map((counted) => ({ source, ...counted })),
    Effect.catchTag("OracleUnavailable", ({ detail }) =>
      Effect.succeed({ source, ...tally([], []), unavailable: detail }),
    ),
  )
}
