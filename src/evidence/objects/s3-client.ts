import type * as S3 from "@aws-sdk/client-s3"
import type { Upload } from "@aws-sdk/lib-storage"
import * as Config from "effect/Config"
import * as Effect from "effect/Effect"
import { type Failure, InvalidInput } from "../../kernel/model/failure.ts"
import { isNotInstalled } from "../../kernel/model/optional-package.ts"
import { storage } from "../../kernel/model/storage.ts"
import type { Settings } from "../../kernel/settings/settings.ts"

export type S3Settings = NonNullable<Settings["store"]>["s3"]

export interface Connection {
  readonly client: S3.S3
  readonly Upload: typeof Upload
}

/** How often one request is sent, and one download taken up again. */
export const ATTEMPTS = 5

const unlessMissing = (error: unknown): undefined => {
  if (!isNotInstalled(error)) throw error
  return undefined
}

/** The first of these variables that is set and not empty. */
const variable = (...names: ReadonlyArray<string>): Effect.Effect<string | undefined> =>
  Effect.firstSuccessOf(names.map((name) => Config.nonEmptyString(name))).pipe(Effect.orElseSucceed(() => undefined))

export const connect = (settings: S3Settings): Effect.Effect<Connection, Failure> =>
  Effect.gen(function* () {
    const [sdk, uploads] = yield* storage("load the AWS SDK", () =>
      Promise.all([
        import("@aws-sdk/client-s3").catch(unlessMissing),
        import("@aws-sdk/lib-storage").catch(unlessMissing),
      ]),
    )
    if (sdk === undefined || uploads === undefined) {
      return yield* new InvalidInput({
        problem: `The bucket ${settings.bucket} needs the AWS SDK, which is not installed.`,
        next: "Run `npm install @aws-sdk/client-s3 @aws-sdk/lib-storage` where parity-harness is installed.",
      })
    }
    const accessKeyId = yield* variable("AWS_ACCESS_KEY_ID")
    const secretAccessKey = yield* variable("AWS_SECRET_ACCESS_KEY")
    if (accessKeyId === undefined || secretAccessKey === undefined) {
      return yield* new InvalidInput({
        problem: `The bucket ${settings.bucket} needs credentials, and the environment has none.`,
        next: "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, then run the command again.",
      })
    }
    const endpoint = settings.endpoint ?? (yield* variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"))
    const client = new sdk.S3({
      // Left to itself, the SDK would ask the machine's metadata service for these three.
      credentials: { accessKeyId, secretAccessKey, sessionToken: yield* variable("AWS_SESSION_TOKEN") },
      region: settings.region ?? (yield* variable("AWS_REGION", "AWS_DEFAULT_REGION")) ?? "us-east-1",
      defaultsMode: "standard",
      endpoint,
      forcePathStyle: endpoint !== undefined,
      followRegionRedirects: true,
      maxAttempts: ATTEMPTS,
      requestHandler: { connectionTimeout: 5_000, socketTimeout: 30_000 },
    })
    return { client, Upload: uploads.Upload }
  })
