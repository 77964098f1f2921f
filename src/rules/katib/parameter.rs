use super::{KINDS, webhook};
use crate::document::Lookup;
use crate::rules::demands::require_all;
use crate::rules::{Context, Reporter};

rule! {
    /// An Experiment has no search space, or a parameter's space does not suit its type.
    ///
    /// It has `parameters` or `nasConfig`, and not both. An `int` or `double` has `min` and `max`, and a `categorical`
    /// or `discrete` one has only a `list`.
    ///
    /// ```yaml fails Experiment
    /// parameters: {0: {feasibleSpace: {list: ["0.1"]}}}
    /// ```
    /// ```yaml passes Experiment
    /// parameters: {0: {parameterType: discrete, feasibleSpace: {list: ["0.1"], min: null, max: null}}}
    /// ```
    id: "katib/parameter",
    severity: Error,
    gate: Operator,
    follows: "Katib 0.19",
    checks: [Kinds(KINDS, check)],
}

fn check(cx: &Context, report: &mut Reporter) {
    let (server, spec) = (&mut webhook(cx, report), cx.object.spec());
    if !spec.has("nasConfig") {
        server.field(spec, "parameters").required();
    } else if !spec.get("parameters").items().is_empty() {
        server.field(spec, "nasConfig").forbidden("beside `parameters`");
    }
    for parameter in spec.get("parameters").items() {
        let types = ["int", "double", "categorical", "discrete", "unknown"];
        let of_type = server.field(parameter, "parameterType").required().one_of(&types).valid().str();
        let space = server.field(parameter, "feasibleSpace").required().valid();
        let distributions = ["uniform", "logUniform", "normal", "logNormal", "unknown"];
        server.field(space, "distribution").unless_empty().one_of(&distributions);
        match of_type {
            Some("int" | "double") if !space.get("list").items().is_empty() => {
                server.field(space, "list").forbidden("for an `int` or a `double`");
            }
            Some("int" | "double") => require_all(server, space, &["min", "max"]),
            Some("categorical" | "discrete") => {
                if let Some(key) = ["min", "max", "step"].into_iter().find(|key| space.get(key).filled().is_some()) {
                    server.field(space, key).forbidden("for a `categorical` or `discrete` parameter");
                }
            }
            _ => {}
        }
    }
}
