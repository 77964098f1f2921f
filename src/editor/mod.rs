//! What the page and editors need beyond findings.
