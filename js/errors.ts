/** The cluster facts, the config or the Kubernetes version cannot be used. The message names the file and the cause. */
export class SetupError extends Error {
  override name = "SetupError";
}

/** What `review` was given is not an AdmissionReview v1 request. */
export class ReviewError extends Error {
  override name = "ReviewError";
}

/** A form's change cannot be written into the text. The message says why, in words for the user. */
export class EditError extends Error {
  override name = "EditError";
}

/** No cluster suits these images or jobs, or an option of `cluster` is wrong. The message has a line for each reason. */
export class RecipeError extends Error {
  override name = "RecipeError";
}

/** The wasm module could not be read, fetched or compiled. `createEngine` may be called again. */
export class LoadError extends Error {
  override name = "LoadError";
}

/** The wasm instance stopped in the middle of a call. Only that call is lost: the next gets a fresh instance. */
export class TrapError extends Error {
  override name = "TrapError";

  constructor(cause: unknown) {
    super(
      `willrun stopped in the middle of a call (${cause}): it ran out of memory or stack, or met a bug. ` +
        "The next call starts afresh, with the same cluster and config",
      { cause },
    );
  }
}
