import * as Effect from "effect/Effect"
import type { RawRequest } from "../../kernel/model/raw.ts"
import { TapUnavailable } from "../../kernel/model/unverifiable.ts"
import type { Target } from "../../kernel/services/lab.ts"
import type { Workspace } from "../../kernel/services/workspace.ts"
import { isAllowedHost } from "../../kernel/settings/allowlist.ts"
import type { TapSettings } from "../../kernel/settings/effects.ts"
import { publicationOf } from "./events.ts"
import { resolveServer } from "./server.ts"

const brokerOf = (tap: TapSettings, target: Target): Effect.Effect<string | undefined, never, Workspace> =>
  tap.kind !== "stomp" && tap.kind !== "kafka"
    ? Effect.succeed(undefined)
    : Effect.match(resolveServer(tap.kind, { url: tap.url }, target, ""), {
        onSuccess: ({ host, port, path }) => `${isAllowedHost(host) ? "loopback" : host} ${port} ${path}`,
        // The other side's address need not be known here, and attaching reports this side's.
        onFailure: () => undefined,
      })

/** Refuses a `PUBLISH` step that both services would consume: legacy's work would then pass for the candidate's. */
export const refuseSharedDestination = (
  target: Target,
  request: RawRequest,
  watched: ReadonlyMap<string, TapSettings>,
): Effect.Effect<void, TapUnavailable, Workspace> =>
  Effect.gen(function* () {
    const { legacy, candidate, retired } = target.unit.adapterSettings
    const taps = new Map(Object.entries((target.side === "legacy" ? candidate : legacy).effects!))
    const [ours, theirs] = [yield* publicationOf(request, watched), yield* publicationOf(request, taps)]
    if (retired || ours.message.destination !== theirs.message.destination) return
    const isOneLab = (legacy.lab ?? legacy.uses) === (candidate.lab ?? candidate.uses)
    const broker = yield* brokerOf(watched.get(ours.tap)!, target)
    const other = yield* brokerOf(taps.get(ours.tap)!, isOneLab ? target : { ...target, addresses: {} })
    if (broker === undefined || broker !== other) return
    yield* new TapUnavailable({
      detail: `A PUBLISH step on the tap ${ours.tap} would reach both services, which share that broker and destination.`,
      remedy: "Give the candidate a broker of its own, or a destination of its own with `rename`.",
    })
  })
