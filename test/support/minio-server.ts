import { S3 } from "@aws-sdk/client-s3"
import { reservePort } from "../../src/lab/runtime/ports.ts"
import { serverFolder, startServer } from "./daemon.ts"
import { tool } from "./tools.ts"

/** The value of `store.s3`. */
export interface Bucket {
  readonly bucket: string
  readonly endpoint: string
}

export interface Minio {
  readonly s3: Bucket
  /** Holds the credentials. */
  readonly env: Record<string, string>
  readonly client: S3
  /** Makes one more empty bucket. */
  readonly bucket: (options?: { versioned?: boolean }) => Promise<Bucket>
  /** Every version of every object in a bucket. */
  readonly contents: (bucket: string) => Promise<Array<{ key: string; bytes: Buffer }>>
  readonly stop: () => Promise<void>
}

const credentials = { accessKeyId: "harness", secretAccessKey: "harness-test-only" }

async function connect(endpoint: string): Promise<Omit<Minio, "stop">> {
  const client = new S3({ endpoint, credentials, region: "us-east-1", forcePathStyle: true, defaultsMode: "standard" })
  let buckets = 0
  const bucket: Minio["bucket"] = async ({ versioned = false } = {}) => {
    const Bucket = `bucket-${++buckets}`
    await client.createBucket({ Bucket })
    if (versioned) await client.putBucketVersioning({ Bucket, VersioningConfiguration: { Status: "Enabled" } })
    return { bucket: Bucket, endpoint }
  }
  const contents: Minio["contents"] = async (Bucket) => {
    const { Versions = [] } = await client.listObjectVersions({ Bucket })
    return Promise.all(
      Versions.map(async ({ Key, VersionId }) => {
        const { Body } = await client.getObject({ Bucket, Key, VersionId })
        return { key: Key!, bytes: Buffer.from(await Body!.transformToByteArray()) }
      }),
    )
  }
  const env = {
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_SESSION_TOKEN: "",
    AWS_ENDPOINT_URL_S3: endpoint,
  }
  return { s3: await bucket(), env, client, bucket, contents }
}

/** A MinIO on loopback with one empty bucket. */
export async function startMinio(): Promise<Minio> {
  const { port } = await reservePort()
  return startServer({
    folder: serverFolder("minio"),
    command: [tool("minio-server", "minio"), "server", "--quiet", "--address", `127.0.0.1:${port}`, "data"],
    env: {
      MINIO_ROOT_USER: credentials.accessKeyId,
      MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
      MINIO_UPDATE: "off",
      MINIO_BROWSER: "off",
      // A test machine's one disk is its root disk, which MinIO would otherwise refuse.
      MINIO_CI_CD: "on",
    },
    ready: () => connect(`http://127.0.0.1:${port}`),
  })
}
