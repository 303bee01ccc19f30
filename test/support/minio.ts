import { afterAll, beforeAll, vi } from "vitest"
import { type Minio, startMinio } from "./minio-server.ts"

/** A MinIO for the length of a test file, with its credentials in this process's environment. */
export function useMinio() {
  const minio = {} as Minio
  beforeAll(async () => {
    Object.assign(minio, await startMinio())
    for (const [name, value] of Object.entries(minio.env)) vi.stubEnv(name, value)
  })
  afterAll(() => minio.stop?.())
  return minio
}
