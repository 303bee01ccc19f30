import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { type Failure, InvalidInput } from "../kernel/model/failure.ts"
import { plural } from "../kernel/model/text.ts"
import type { ListenSource } from "../kernel/stages/record/listen.ts"
import { record, type Recorded } from "../kernel/stages/record/record.ts"
import type { TrafficSource } from "../kernel/stages/record/traffic.ts"
import { parseAddress } from "./frame/address.ts"
import { adapterWord, command, optionalFlag, unitWord } from "./frame/command.ts"
import { claimSignals } from "./frame/signals.ts"
import { Statuses } from "./record/statuses.ts"
import { liveLayer, unitNamed } from "./services.ts"

const options = {
  adapter: adapterWord,
  unit: unitWord,
  listen: optionalFlag("listen", "Where to proxy clients' traffic to legacy, until Ctrl-C."),
  from: optionalFlag(
    "from",
    "A traffic file whose requests are sent to legacy: HAR, .http, curl lines, Postman, GoReplay, VCR, an access log or OpenAPI.",
  ),
  host: optionalFlag("host", "With --from: take only this host's requests from a file that has several."),
  env: optionalFlag(
    "env",
    "With --from: its variables' values. A Postman environment, a .env file, or a name in http-client.env.json.",
  ),
}

const usage = (problem: string): InvalidInput => new InvalidInput({ problem, next: "See `harness record --help`." })

const listenSource = (text: string): Effect.Effect<ListenSource, InvalidInput> =>
  Effect.map(parseAddress(text), (address) => {
    const stopped = claimSignals()
    return { ...address, until: Effect.promise(() => stopped) }
  })

const sourceOf = (
  { listen, from, host, env }: { listen?: string; from?: string; host?: string; env?: string },
  statuses: Statuses,
): Effect.Effect<ListenSource | TrafficSource, Failure> => {
  if ((listen === undefined) === (from === undefined)) return usage("Give one of --listen and --from.")
  if (listen !== undefined)
    return (host ?? env) === undefined ? listenSource(listen) : usage(`--${host ? "host" : "env"} goes with --from.`)
  return Effect.flatMap(
    Effect.promise(() => import("../adapters/traffic/read.ts")),
    ({ readTraffic }) => readTraffic(from!, { host, env }),
  ).pipe(Effect.map(({ source, entries }) => ({ source, entries: Stream.map(entries, statuses.watching) })))
}

const summary = ({ set, resumed, skipped }: Recorded, statuses: Statuses): string =>
  [
    `Recorded ${plural(set.count, "fixture")} of ${set.adapter}/${set.unit} as ${set.id}${resumed > 0 ? `, ${resumed} of them before the interruption` : ""}.`,
    ...statuses.lines(),
    ...skipped.map(
      ({ why, count, places }) =>
        `Left out ${count} (${places.join(", ")}${count > places.length ? ", …" : ""}): ${why}`,
    ),
    `Next: harness selfcheck ${set.adapter} ${set.unit}`,
  ].join("\n")

export default command(
  "record",
  {
    summary: "Records what legacy does into a new fixture set.",
    example: "harness record shop items --listen 127.0.0.1:8080",
  },
  options,
  (given) =>
    Effect.gen(function* () {
      const statuses = new Statuses()
      const recorded = yield* record(yield* unitNamed(given), yield* sourceOf(given, statuses))
      const { set, resumed, skipped } = recorded
      const json = {
        fixtureSetId: set.id,
        fixtureSetHash: set.hash,
        adapter: set.adapter,
        unit: set.unit,
        fixtures: set.count,
        writes: set.writes,
        classes: set.classes,
        statuses: statuses.counts,
        resumed,
        skipped,
      }
      return { json, text: summary(recorded, statuses) }
    }).pipe(Effect.provide(liveLayer())),
)
