// The server's certificate, and the check of its clients'.
import { createPrivateKey, X509Certificate } from "node:crypto";
import { createSecureContext, type SecureContextOptions, type TLSSocket } from "node:tls";
import type { Reading } from "./files.js";
import { type Flags, StartupError } from "./flags.js";
import { causeOf } from "./log.js";

export interface Credentials {
  options: SecureContextOptions;
  expires: Date;
}

/** Node itself would take an empty file, or the key of another type of certificate, and then fail each handshake. */
export function readCredentials({ certFile, keyFile, clientCaFile }: Flags, reading: Reading): Credentials {
  const [cert, key] = [reading.file(certFile), reading.file(keyFile)];
  const ca = clientCaFile === undefined ? undefined : reading.file(clientCaFile);
  if (ca) explaining(`${clientCaFile} holds no certificate`, () => new X509Certificate(ca.toString()));
  return explaining(`${certFile} and ${keyFile} are not a certificate and its key`, () => {
    const [options, leaf] = [{ cert, key, ca }, new X509Certificate(cert)];
    if (!leaf.checkPrivateKey(createPrivateKey(key))) throw new Error("the key is another's");
    createSecureContext(options);
    return { options, expires: new Date(leaf.validTo) };
  });
}

function explaining<T>(problem: string, attempt: () => T): T {
  try {
    return attempt();
  } catch (error) {
    throw new StartupError(`${problem}: ${causeOf(error)}`);
  }
}

/** Tells whether a connection may send reviews. It is not settled in the handshake, as probes have no certificate. */
export function clientCheck({ clientCaFile, clientNames }: Flags): (socket: TLSSocket) => boolean {
  if (clientCaFile === undefined) return () => true;
  const trusted = new WeakSet<TLSSocket>();
  return (socket) => {
    if (trusted.has(socket)) return true;
    // A resumed session counts as authorized even if it never showed a certificate.
    const { raw, subject } = socket.getPeerCertificate() ?? {};
    const isNamed = clientNames.length === 0 || clientNames.some((name) => name === subject?.CN);
    if (socket.authorized && raw && isNamed) trusted.add(socket);
    return trusted.has(socket);
  };
}
