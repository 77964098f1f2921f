// A suite is a file in benches/suites whose default export is a `Suite`. Its file name selects it.

export interface Context {
  /** An empty folder, removed afterwards. */
  scratch: string;
  /** The path of the release command line tool, built on first use. */
  cli(): Promise<string>;
  /** Builds pkg/. Call it before importing "willrun". */
  buildPackage(): Promise<void>;
  /** The file that holds the RayCluster CRD. */
  rayCrd: string;
}

/** One figure, of which less is better. */
export interface Row {
  work: string;
  unit: "ms" | "µs" | "MB" | "kB";
  ours: number;
  /** What the same run measured for the peer. */
  peer?: { name: string; value: number };
  /** With a peer, the least that its figure divided by ours may be. With none, the most that ours may be. */
  required?: number;
  goal?: number;
}

/** Throws a `TaskError` when something that it needs cannot be had. */
export type Suite = (context: Context) => Promise<Row[]>;
