import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { requireProgram } from "./programs.js";

export interface Certificate {
  certFile: string;
  keyFile: string;
  /** The certificate as PEM. It is self-signed, so this is also the authority to trust. */
  pem: string;
}

/** Writes a self-signed certificate for 127.0.0.1 into `folder`. */
export async function createCertificate(folder: string, name = "tls"): Promise<Certificate> {
  const [certFile, keyFile] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", keyFile];
  const subject = ["-subj", `/CN=${name}`, "-addext", "subjectAltName=IP:127.0.0.1"];
  const openssl = await requireProgram("openssl");
  execFileSync(openssl, ["req", "-x509", "-days", "2", ...key, ...subject, "-out", certFile], { stdio: "pipe" });
  return { certFile, keyFile, pem: readFileSync(certFile, "utf8") };
}
