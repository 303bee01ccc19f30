import { spawn } from "node:child_process"
import { once } from "node:events"
import fs from "node:fs"
import os from "node:os"
import path from "node:path"
import { S3 } from "@aws-sdk/client-s3"
import { afterAll, beforeAll, vi } from "vitest"
import { freePort } from "./servers.ts"
import { tool } from "./tools.ts"

/** A MinIO on loopback with one empty bucket. `s3` is the value of `store.s3`, and `env` holds the credentials. */
export async function startMinio() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "harness-minio-"))
  const address = `127.0.0.1:${await freePort()}`
  const endpoint = `http://${address}`
  const credentials = { accessKeyId: "harness", secretAccessKey: "harness-test-only" }
  const child = spawn(tool("minio-server", "minio"), ["server", "--quiet", "--address", address, `${folder}/data`], {
    stdio: "ignore",
    env: {
      HOME: folder,
      MINIO_ROOT_USER: credentials.accessKeyId,
      MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
      // A test machine's one disk is its root disk, which MinIO would otherwise refuse.
      MINIO_CI_CD: "on",
    },
  })
  const exited = once(child, "exit")
  const stop = async () => {
    child.kill("SIGKILL")
    await exited
    fs.rmSync(folder, { recursive: true, force: true })
  }
  const client = new S3({ endpoint, credentials, region: "us-east-1", forcePathStyle: true, defaultsMode: "standard" })
  let buckets = 0
  /** The settings of one more empty bucket. */
  const bucket = async ({ versioned = false } = {}) => {
    const Bucket = `bucket-${++buckets}`
    await client.createBucket({ Bucket })
    if (versioned) await client.putBucketVersioning({ Bucket, VersioningConfiguration: { Status: "Enabled" } })
    return { bucket: Bucket, endpoint }
  }
  /** Every version of every object in a bucket. */
  const contents = async (Bucket: string) => {
    const { Versions = [] } = await client.listObjectVersions({ Bucket })
    return Promise.all(
      Versions.map(async ({ Key, VersionId }) => {
        const { Body } = await client.getObject({ Bucket, Key, VersionId })
        return { key: Key!, bytes: Buffer.from(await Body!.transformToByteArray()) }
      }),
    )
  }
  const s3 = await vi.waitFor(bucket, { timeout: 60_000, interval: 200 }).catch(async (error) => {
    await stop()
    throw error
  })
  const env = {
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_SESSION_TOKEN: "",
    AWS_ENDPOINT_URL_S3: endpoint,
  }
  return { s3, env, client, bucket, contents, stop }
}

/** A MinIO for the length of a test file, with its credentials in this process's environment. */
export function useMinio() {
  const minio = {} as Awaited<ReturnType<typeof startMinio>>
  beforeAll(async () => {
    Object.assign(minio, await startMinio())
    for (const [name, value] of Object.entries(minio.env)) vi.stubEnv(name, value)
  }, 90_000)
  afterAll(() => minio.stop?.())
  return minio
}
