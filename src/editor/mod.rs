//! What an editor needs beyond findings. The page only shows what is decided here.

pub mod form;
