import * as FetchHttpClient from "@effect/platform/FetchHttpClient"
import * as HttpApiClient from "@effect/platform/HttpApiClient"
import * as HttpClient from "@effect/platform/HttpClient"
import * as HttpClientRequest from "@effect/platform/HttpClientRequest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import { randomUUID } from "node:crypto"
import { type Failure, messageOf, WorkLedgerUnavailable } from "../../../kernel/model/failure.ts"
import { canonicalJson } from "../../../kernel/model/hash.ts"
import type { WorkLedger } from "../../../kernel/services/work-ledger.ts"
import { Workspace } from "../../../kernel/services/workspace.ts"
import { seal } from "../../signing/dsse.ts"
import { signingKey } from "../../signing/keyring.ts"
import { LOG_VERSION } from "../log/entry.ts"
import { Api, type Envelope, PAYLOAD_TYPE } from "./api.ts"
import { configuredToken } from "./token.ts"

interface Trouble {
  readonly _tag: string
  readonly message: string
  readonly problem?: string
  readonly cause?: unknown
  readonly response?: { readonly status: number }
}

const passes = ({ _tag, response }: Trouble): boolean =>
  _tag === "RequestError" || _tag === "Unavailable" || (response?.status ?? 0) >= 500

const describe = ({ _tag, problem, cause, response }: Trouble): string => {
  if (problem !== undefined) return problem
  if (_tag === "RequestError") return messageOf((cause as Error).cause ?? cause)
  if (_tag === "TimeoutException") return "it did not answer in time."
  return `it does not answer as this release's server does${response ? ` (status ${response.status})` : ""}.`
}

/** A redirect is never followed: the token goes to the configured address only. */
const transport = Layer.provide(
  FetchHttpClient.layer,
  Layer.succeed(FetchHttpClient.RequestInit, { redirect: "manual" }),
)

/** The work-ledger behind `harness work-ledger serve` at `url`. */
export const connectHttp = (url: string): Effect.Effect<WorkLedger["Type"], Failure, Workspace> =>
  Effect.gen(function* () {
    const workspace = yield* Workspace
    const { submit, audit } = yield* HttpApiClient.make(Api, {
      baseUrl: url.replace(/\/$/, ""),
      transformClient: HttpClient.mapRequest(HttpClientRequest.bearerToken(yield* configuredToken)),
    }).pipe(Effect.provide(transport))

    const call = <A>(request: Effect.Effect<A, Trouble>): Effect.Effect<A, WorkLedgerUnavailable> =>
      request.pipe(
        Effect.retry({ while: passes, times: 3, schedule: Schedule.exponential("100 millis") }),
        Effect.timeout("30 seconds"),
        Effect.mapError((trouble) => new WorkLedgerUnavailable({ detail: `${url}: ${describe(trouble)}` })),
      )

    const { tenant } = yield* call(audit.head())
    if (tenant !== (workspace.settings.workLedger?.tenant ?? tenant)) {
      return yield* new WorkLedgerUnavailable({ detail: `${url} serves the tenant ${JSON.stringify(tenant)}.` })
    }

    /** Signed once, so that every retry is the same submission. */
    const signed = (content: object): Effect.Effect<{ payload: Envelope }, WorkLedgerUnavailable> =>
      Effect.mapBoth(Effect.provideService(signingKey, Workspace, workspace), {
        onFailure: ({ message }) => new WorkLedgerUnavailable({ detail: message }),
        onSuccess: (key) => {
          const proposal = canonicalJson({ version: LOG_VERSION, id: randomUUID(), tenant, ...content })
          return { payload: JSON.parse(seal(PAYLOAD_TYPE, proposal, key)) }
        },
      })

    return {
      append: (event) => Effect.flatMap(signed({ event }), (envelope) => call(submit.append(envelope))),
      promote: (request) => Effect.flatMap(signed({ request }), (envelope) => call(submit.promote(envelope))),
      verdicts: (urlParams) => call(audit.verdicts({ urlParams })),
      questions: (urlParams) => call(audit.questions({ urlParams })),
      overview: (since) => call(audit.overview({ urlParams: { since } })),
      head: call(audit.head()),
      read: (urlParams) => call(audit.read({ urlParams })),
    }
  })
