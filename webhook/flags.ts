import { parseArgs } from "node:util";

export const USAGE = `Serves willrun as a Kubernetes validating admission webhook, on /validate.

Usage: willrun-webhook --tls-cert-file FILE --tls-private-key-file FILE [OPTIONS]

Options:
  --host HOST                   The address to listen on [default: 127.0.0.1]
  --port PORT                   The port to listen on; 0 picks a free one [default: 8443]
  --tls-cert-file FILE          The server's certificate chain, as PEM
  --tls-private-key-file FILE   Its private key, as PEM
  --cluster PATH                A file or folder of cluster facts; may be repeated
  --config FILE                 The site's rules and policies
  --kubernetes-version VERSION  The cluster's version, such as 1.34
  --help                        Print this help`;

/** The way the webhook was started is wrong: a flag, a file or the address. */
export class StartupError extends Error {}

export interface Flags {
  host: string;
  port: number;
  certFile: string;
  keyFile: string;
  cluster: string[];
  config?: string;
  kubernetesVersion?: string;
}

export function parseFlags(args: string[]): Flags | "help" {
  const values = readOptions(args);
  if (values.help) return "help";
  const { host, port, cluster, config, "tls-cert-file": certFile, "tls-private-key-file": keyFile } = values;
  if (!certFile || !keyFile) {
    throw new StartupError("--tls-cert-file and --tls-private-key-file are required: the API server only calls HTTPS");
  }
  if (!/^\d{1,5}$/.test(port) || Number(port) > 65535) {
    throw new StartupError(`--port must be a number from 0 to 65535, not ${JSON.stringify(port)}`);
  }
  // Node would take an empty host, as from an unset variable, to mean every interface.
  if (host === "") throw new StartupError("--host is empty; give 0.0.0.0 to listen on every interface");
  return {
    host,
    port: Number(port),
    certFile,
    keyFile,
    cluster,
    config,
    kubernetesVersion: values["kubernetes-version"],
  };
}

function readOptions(args: string[]) {
  try {
    return parseArgs({
      args,
      options: {
        host: { type: "string", default: "127.0.0.1" },
        port: { type: "string", default: "8443" },
        "tls-cert-file": { type: "string" },
        "tls-private-key-file": { type: "string" },
        cluster: { type: "string", multiple: true, default: [] },
        config: { type: "string" },
        "kubernetes-version": { type: "string" },
        help: { type: "boolean", short: "h" },
      },
    }).values;
  } catch (error) {
    throw new StartupError(`${(error as Error).message}; see --help`);
  }
}
