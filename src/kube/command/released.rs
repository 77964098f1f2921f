pub use crate::program::released::Program;
pub use crate::program::{
    Command, CommandLine, Options, ScriptMistake as Slip, Value, base_name, is_known, is_python, is_shell, items,
    references, script_position,
};
