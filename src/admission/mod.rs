//! Answers the API server's AdmissionReview v1 requests: errors deny, and warnings go back to the client.

mod request;
mod response;
mod verdict;

pub use request::ReviewError;

use crate::Engine;
use request::Request;
use verdict::Verdict;

/// Takes the JSON body of a request, and gives the JSON body of its response.
pub fn review(engine: &Engine, body: &[u8]) -> Result<String, ReviewError> {
    let request = Request::parse(body)?;
    let verdict = Verdict::reach(engine, &request);
    Ok(response::write(&request.uid, &verdict))
}
