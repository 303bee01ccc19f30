import { execFileSync } from "node:child_process"
import fs from "node:fs"
import path from "node:path"

/** A self-signed certificate for `localhost`, made in `folder`. `file` holds it, and serves as its own CA. */
export function selfSigned(folder: string) {
  const [file, keyFile] = [path.join(folder, "cert.pem"), path.join(folder, "key.pem")]
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", keyFile]
  const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=DNS:localhost"]
  execFileSync("openssl", ["req", "-x509", ...key, ...subject, "-out", file], { stdio: "ignore" })
  return { file, keyFile, cert: fs.readFileSync(file, "utf8"), key: fs.readFileSync(keyFile, "utf8") }
}
