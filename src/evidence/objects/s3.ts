import type { GetObjectCommandOutput, HeadObjectCommandOutput, S3ServiceException } from "@aws-sdk/client-s3"
import * as Effect from "effect/Effect"
import { randomUUID } from "node:crypto"
import { createReadStream } from "node:fs"
import { Readable } from "node:stream"
import { buffer } from "node:stream/consumers"
import type { Failure } from "../../kernel/model/failure.ts"
import { storage } from "../../kernel/model/storage.ts"
import { type Bucket, type Content, type Listing, listingOf } from "./object-store.ts"
import { ATTEMPTS, connect, type Connection, type S3Settings } from "./s3-client.ts"

interface Place extends Connection {
  readonly at: { readonly Bucket: string; readonly Key: string }
}

const orNoObject = (error: Error): undefined => {
  if (error.name !== "NoSuchKey" && error.name !== "NotFound") throw error
  return undefined
}

const head = ({ client, at }: Place): Promise<HeadObjectCommandOutput | undefined> =>
  client.headObject(at).catch(orNoObject)

const upload = async (
  place: Place,
  content: Content,
  condition: { readonly IfNoneMatch: "*" } | { readonly IfMatch: string },
): Promise<boolean> => {
  const { client, at } = place
  const writer = randomUUID()
  const Body = "file" in content ? createReadStream(content.file) : content
  const sending = new place.Upload({ client, params: { ...at, ...condition, Body, Metadata: { writer } } })
  try {
    await sending.done()
    return true
  } catch (error) {
    // Parts of an upload that was refused at its last step would stay in the bucket, unseen.
    if (sending.uploadId) await client.abortMultipartUpload({ ...at, UploadId: sending.uploadId }).catch(() => {})
    const { name, $metadata } = error as Partial<S3ServiceException>
    if ($metadata?.httpStatusCode !== 412 && name !== "NoSuchKey") throw error
    // When the answer to a write is lost, its retry finds the key taken by that very write.
    return (await head(place))?.Metadata?.["writer"] === writer
  }
}

/** The SDK retries a request, but not a body that breaks off. */
async function* chunksOf({ client, at }: Place, first: GetObjectCommandOutput): AsyncGenerator<Buffer> {
  let received = 0
  for (let attempt = 1, answer = first; ; attempt++) {
    try {
      for await (const chunk of answer.Body as AsyncIterable<Buffer>) {
        received += chunk.length
        yield chunk
      }
      return
    } catch (error) {
      if (attempt === ATTEMPTS || received === first.ContentLength) throw error
      answer = await client.getObject({ ...at, IfMatch: first.ETag, Range: `bytes=${received}-` })
    }
  }
}

const download = async (place: Place): Promise<Readable | undefined> => {
  const first = await place.client.getObject(place.at).catch(orNoObject)
  if (first === undefined) return undefined
  const stream = Readable.from(chunksOf(place, first), { objectMode: false })
  return stream.once("close", () => (first.Body as Readable).destroy())
}

const list = async ({ client, at }: Place): Promise<Listing> => {
  const query = { Bucket: at.Bucket, Prefix: at.Key === "" ? "" : `${at.Key}/`, Delimiter: "/" }
  const keys: Array<string> = []
  let ContinuationToken: string | undefined
  do {
    const page = await client.listObjectsV2({ ...query, ContinuationToken })
    keys.push(...(page.Contents ?? []).map(({ Key }) => Key!), ...(page.CommonPrefixes ?? []).map((p) => p.Prefix!))
    ContinuationToken = page.NextContinuationToken
  } while (ContinuationToken !== undefined)
  return listingOf(keys, at.Key)
}

/** A plain delete only hides an object in a bucket that keeps versions. */
const deleteVersions = async ({ client, at }: Place, which: "all" | "earlier"): Promise<void> => {
  const { Bucket, Key: folder } = at
  const doomed: Array<{ Key: string; VersionId: string | undefined }> = []
  for (let marker = {}, more = true; more;) {
    const page = await client.listObjectVersions({ Bucket, Prefix: folder, ...marker })
    for (const { Key, VersionId, IsLatest } of [...(page.DeleteMarkers ?? []), ...(page.Versions ?? [])]) {
      if (`${Key}/`.startsWith(`${folder}/`) && (which === "all" || !IsLatest)) doomed.push({ Key: Key!, VersionId })
    }
    marker = { KeyMarker: page.NextKeyMarker, VersionIdMarker: page.NextVersionIdMarker }
    more = page.IsTruncated === true
  }
  // Oldest first: if this is cut short, no earlier version has become the object.
  for (const version of doomed.reverse()) await client.deleteObject({ Bucket, ...version })
}

export const openBucket = (settings: S3Settings): Effect.Effect<Bucket, Failure> =>
  Effect.map(connect(settings), (connection) => {
    const on = <A>(verb: string, key: string, work: (place: Place) => Promise<A>): Effect.Effect<A, Failure> =>
      storage(`${verb} s3://${settings.bucket}/${key}`, () =>
        work({ ...connection, at: { Bucket: settings.bucket, Key: key } }).catch((error: unknown) => {
          // A host whose every address refuses gives an error with no message of its own.
          throw error instanceof AggregateError ? error.errors[0] : error
        }),
      )
    return {
      put: (key, content) => on("write", key, (place) => upload(place, content, { IfNoneMatch: "*" })),
      read: (key) => on("read", key, (place) => download(place).then((stream) => stream && buffer(stream))),
      stream: (key) => on("read", key, download),
      list: (folder) => on("list", folder, list),
      revision: (key) => on("read", key, async (place) => (await head(place))?.ETag),
      replace: (key, content, revision) =>
        on("rewrite", key, async (place) => {
          // MinIO takes If-Match as met when there is no object.
          if ((await head(place)) === undefined) return false
          const replaced = await upload(place, content, { IfMatch: revision })
          if (replaced) await deleteVersions(place, "earlier")
          return replaced
        }),
      remove: (key) => on("remove", key, (place) => deleteVersions(place, "all")),
      sweep: (folder) => on("remove earlier versions of", folder, (place) => deleteVersions(place, "earlier")),
    }
  })
