import * as Effect from "effect/Effect"
import type { Failure } from "../../kernel/model/failure.ts"
import type { Settings } from "../../kernel/settings/settings.ts"
import type { Bucket, ObjectStore } from "./object-store.ts"
import type { S3Settings } from "./s3-client.ts"

/** A bucket's folder. Neither the SDK nor the code that drives it loads before the first call. */
const bucketFolder = (settings: S3Settings, folder: string): ObjectStore => {
  const whole = (key: string): string => `${folder}/${key}`.split("/").filter(Boolean).join("/")
  const opened = Effect.runSync(
    Effect.cached(
      Effect.flatMap(
        Effect.promise(() => import("./s3.ts")),
        ({ openBucket }) => openBucket(settings),
      ),
    ),
  )
  const using = <A>(work: (bucket: Bucket) => Effect.Effect<A, Failure>): Effect.Effect<A, Failure> =>
    Effect.flatMap(Effect.uninterruptible(opened), work)
  return {
    locate: (key) => `s3://${settings.bucket}/${whole(key)}`,
    put: (key, content) => using((bucket) => bucket.put(whole(key), content)),
    read: (key) => using((bucket) => bucket.read(whole(key))),
    stream: (key) => using((bucket) => bucket.stream(whole(key))),
    list: (key) => using((bucket) => bucket.list(whole(key))),
    revision: (key) => using((bucket) => bucket.revision(whole(key))),
    replace: (key, content, revision) => using((bucket) => bucket.replace(whole(key), content, revision)),
    remove: (key) => using((bucket) => bucket.remove(whole(key))),
    sweep: (key) => using((bucket) => bucket.sweep(whole(key))),
  }
}

/** One folder of the shared store, if the configuration has one. */
export const sharedObjects = ({ store }: Settings, folder: string): ObjectStore | undefined =>
  store && bucketFolder(store.s3, `${store.s3.prefix ?? ""}/${folder}`)

/** The object that an `s3://bucket/key` URL names. Without `settings`, the AWS variables say where buckets are. */
export const objectAt = (
  url: string,
  settings?: Settings,
): { readonly objects: ObjectStore; readonly key: string } | undefined => {
  const [, bucket, key] = /^s3:\/\/([^/]+)\/(.+)$/.exec(url) ?? []
  if (bucket === undefined || key === undefined) return undefined
  return { objects: bucketFolder({ ...settings?.store?.s3, bucket }, ""), key }
}
